"""The GPU back end, with a stand-in for the driver and cuBLAS. Each real NVRTC compiles once."""

import json
import os
import re
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

import pytest
import threestar

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="NVRTC's wheels are for Linux")
ROOT = Path(__file__).parents[2]
CRATE = ROOT / "crates/threestar-cuda"


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-in")
    files = [
        CRATE / name
        for name in re.findall(r"kernels/\w+\.cu", (CRATE / "src/compile.rs").read_text())
    ]
    names = re.findall(r"^KERNEL\((\w+)", "".join(file.read_text() for file in files), re.MULTILINE)
    lines = [f'#include "{file}"' for file in files]
    lines.append("#define KERNELS(X) " + " ".join(f"X({name})" for name in names))
    (folder / "kernels.h").write_text("\n".join(lines))
    checks = [
        "-fsanitize=alignment,bounds,float-cast-overflow,integer-divide-by-zero",
        "-fsanitize-undefined-trap-on-error",
    ]
    build = [
        "c++",
        "-std=c++17",
        "-O2",
        "-march=native",
        "-ffp-contract=off",
        "-fno-strict-aliasing",
        "-shared",
        "-fPIC",
        *checks,
        f"-I{folder}",
    ]
    subprocess.run([*build, CRATE / "tests/stand_in.cpp", "-o", folder / "libcuda.so"], check=True)
    for major in (12, 13):
        (folder / f"libcublas.so.{major}").symlink_to("libcuda.so")
    nvrtc = folder / "nvidia/cu13/lib/libnvrtc.so.13"
    nvrtc.parent.mkdir(parents=True)
    subprocess.run([*build, CRATE / "tests/stand_in_nvrtc.cpp", "-o", nvrtc], check=True)
    return folder


@pytest.fixture
def on_gpu(stand_in, monkeypatch):
    """Runs the command, and gives its standard error and the stand-in's counters."""
    # Its NVRTC is then found before pip's.
    monkeypatch.setenv("PYTHONPATH", str(stand_in))

    def run(line, status=0, libraries=stand_in, program=("-m", "threestar"), **settings):
        settings = {f"STAND_IN_{name.upper()}": str(value) for name, value in settings.items()}
        environment = (
            os.environ | settings | {"LD_LIBRARY_PATH": str(libraries), "STAND_IN_LOG": "log"}
        )
        done = subprocess.run(
            [sys.executable, *program, *line.split()],
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status and "panicked" not in done.stderr, done.stderr
        return done.stderr, json.loads(Path("log").read_text()) if Path("log").exists() else {}

    return run


def test_the_script_for_a_real_device_runs_and_its_selftest_passes(stand_in):
    # The script starts with a selftest, whose notes and counters are kept here.
    kept = Path.cwd()
    Path("threestar").write_text(f"""#!/bin/sh
STAND_IN_LOG="{kept}/$1.log" exec "{sys.executable}" -m threestar "$@" 2>"{kept}/$1.notes"
""")
    Path("threestar").chmod(0o755)
    script = [sys.executable, ROOT / "bench/gpu.py", "threestar", "--nodes", "1600"]
    paths = dict.fromkeys(["LD_LIBRARY_PATH", "PYTHONPATH"], str(stand_in))
    table = subprocess.run(script, env=os.environ | paths, capture_output=True, text=True)
    assert table.returncode == 0, [table.stderr, *map(Path.read_text, kept.glob("*.notes"))]
    assert "12 checks passed" in table.stdout and "| folksonomy | 8 | a stand-in" in table.stdout

    notes = Path("selftest.notes").read_text()
    counters = json.loads(Path("selftest.log").read_text())
    assert notes.count("on a stand-in on the host: passed") == 6
    assert notes.count("tiny partitions: passed") == 6
    assert counters["launches"] > 0 and counters["used"] == 0


@pytest.mark.parametrize(
    ("packages", "driver", "capability", "version"),
    [
        ("", 12000, 90, "12.0"),
        ("", 13000, 70, "12.0"),
        (ROOT / ".venv/nvrtc-13.0", 13000, 75, "13.0"),
        ("", 13000, 90, "13."),
        ("", 13000, 120, "13."),
    ],
)
def test_each_nvrtc_compiles_the_kernels_though_an_old_toolkit_is_on_the_path(
    on_gpu, stand_in, monkeypatch, packages, driver, capability, version
):
    # The stand-in has none of NVRTC's functions.
    for name in ("libnvrtc.so", "libnvrtc.so.11", "libnvrtc.so.12"):
        Path(name).symlink_to(stand_in / "libcuda.so")
    monkeypatch.setenv("PYTHONPATH", str(packages))
    script = f"""
import threestar
threestar.fit([(1, 2), (2, 3), (3, 1)], device="cuda")
assert "libnvrtc-builtins.so.{version}" in open("/proc/self/maps").read()
"""
    libraries = f"{stand_in}:{Path.cwd()}"
    on_gpu("", 0, libraries, ("-c", script), driver=driver, capability=capability)


@pytest.mark.parametrize(
    ("planted", "k"),
    [
        ("mmsb -n 6000 -k 21 --degree 60 --tail 2.5", 21),
        ("mmsf --users 300 --tags 300 --resources 2000 -k 9 --tail 2.5", 9),
        ("mmsb -n 6000 -k 150 --alpha0 0.05 --degree 30", 150),
    ],
)
def test_any_budget_and_order_of_threads_gives_the_cpus_shares(on_gpu, command, planted, k):
    command("generate", *planted.split(), "-o", "in")
    command("fit", "in/input.tsv", "-k", k, "-o", "cpu")
    fit = f"fit in/input.tsv -k {k} --device cuda"
    whole = on_gpu(f"{fit} -o whole")[1]
    assert threestar.evaluate("whole", "cpu")["error"] < 0.01
    assert threestar.load("whole").summary["device"] == "cuda"
    assert whole["reads"] < 100, "each one makes the host wait for the device"

    cut = on_gpu(f"{fit} --device-memory 2500kB -o cut", seed=7)[1]
    assert cut["peak"] <= 2_500_000 < whole["peak"] / 2
    assert Path("cut/memberships.tsv").read_bytes() == Path("whole/memberships.tsv").read_bytes()


@pytest.mark.parametrize("solver", ["joint", "power", "stgd"])
def test_more_work_sends_only_small_matrices(on_gpu, command, solver):
    command("generate", "mmsb", "-n", 10_000, "-k", 4, "-o", "in")
    fit = f"fit in/input.tsv -k 4 --device cuda --solver {solver}"
    less, more = (on_gpu(f"{fit} --iterations {count} --sweeps {count}")[1] for count in (2, 6))
    traffic = more["sent"] + more["received"] - less["sent"] - less["received"]
    assert more["launches"] > less["launches"] + 20 and traffic < 4 * 10_000


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"fail": "cuInit"}, "there is no GPU"),
        ({"fail": "cuMemAllocAsync"}, "the GPU has no memory left"),
        ({"fail": "cuLaunchKernel"}, "could not run a kernel"),
        ({"memory": 5000}, "of the GPU's memory"),
        ({"capability": 61}, "compute capability 7.0 or more, and this has 6.1"),
        ({"capability": 120, "driver": 12040}, "a newer NVRTC"),
        ({"driver": 11080}, "a driver for CUDA 12.0 or later, and this one is for 11.8"),
    ],
)
def test_a_failing_device_is_an_error_and_not_the_cpu(on_gpu, settings, cause):
    assert (
        cause in on_gpu(f"fit {ROOT}/examples/bookmarks.csv --device cuda -o out", 1, **settings)[0]
    )
    assert not Path("out").exists()


def test_a_limit_on_memory_holds_for_the_host(on_gpu):
    fit = f"fit {ROOT}/examples/bookmarks.csv --device cuda --max-memory 1MB"
    assert "the limit given" in on_gpu(fit, 1)[0]


@pytest.mark.skipif(find_library("cuda") or find_library("cublas"), reason="CUDA is installed")
def test_a_missing_library_is_named(on_gpu, stand_in, graph):
    with pytest.raises(threestar.ComputeError, match="libcuda"):
        threestar.fit(graph.edges, device="cuda")
    Path("libcuda.so").symlink_to(stand_in / "libcuda.so")
    assert "needs cuBLAS" in on_gpu("selftest --device cuda", 1, Path.cwd())[0]


def test_python_fits_on_the_device(on_gpu):
    script = """
import threestar
edges = threestar.generate_mmsb().edges
model = threestar.fit(edges, device="cuda", holdout=True)
assert threestar.evaluate(model, threestar.fit(edges))["error"] < 0.01
known = {"attributes": model.to_numpy(), "seeds": {0: "a"}, "max_size": 10**6}
both = [threestar.fit(edges, device=device, **known) for device in ("cuda", "cpu")]
assert both[0].summary["attributes"]["edges_weight"] < 1
assert threestar.evaluate(*both)["error"] < 0.01
"""
    assert on_gpu("", program=("-c", script))[1]["launches"] > 0
