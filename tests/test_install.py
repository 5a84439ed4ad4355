"""The wheel, installed alone in a new environment away from the checkout, serves the app."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).parents[1]


def test_the_wheel_serves_the_app_with_its_assets_and_samples(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        data = sorted(Path(name).name for name in archive.namelist() if "_bundled/data/" in name)
    assert data == ["sample_holdout.csv", "sample_orders.csv", "sample_rfm.csv"]

    run(sys.executable, "-m", "venv", "env")
    run(
        tmp_path / "env/bin/pip", "install", "--quiet", "--no-compile", "--constraint", ROOT / "requirements.txt", wheel
    )
    command = tmp_path / "env/bin/segmentation"
    sample = run(
        tmp_path / "env/bin/python", "-c", "from segmentation.common.resources import *; print(SAMPLE_ORDERS)"
    ).strip()
    assert Path(sample).is_relative_to(tmp_path)
    assert "VIP" in run(command, "fit", sample, "--out", "out", "--export", "excel,report,slides,google")

    with subprocess.Popen(
        [command, "--port", "0", "--no-browser"], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            for path, holds in (
                ("", b"assets/page.js"),
                ("assets/page.js", b"set_props"),
                ("_dash-layout", b"Overview"),
            ):
                with build_opener(ProxyHandler({})).open(address + path) as response:
                    assert holds in response.read()
        finally:
            server.terminate()
