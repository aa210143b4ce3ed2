"""Time and peak memory of `hf-kgd data build wow`, at the official size and at a tenth of it.

python benchmarks/data_build.py DATA    # repeats the dialogues of DATA/formats/wow-train-sample.json
"""

import argparse
import json
import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

OFFICIAL_SIZE = 22_311


def measure(records: list[str], size: int) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        source = Path(folder, "train.json")
        with source.open("w", encoding="utf-8") as file:
            file.writelines(f"{',' if n else '['}{record}" for n, record in enumerate(islice(cycle(records), size)))
            file.write("]")
        command = ["-m", "hf_kgd.cli", "data", "build", "wow", "--source", source, "--output", Path(folder, "built")]
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen([sys.executable, *command]).pid, 0)
        if status:
            sys.exit("The build failed.")
        return {
            "dialogues": size,
            "source_mb": source.stat().st_size / 1e6,
            "seconds": time.perf_counter() - started,
            "cpu_seconds": usage.ru_utime + usage.ru_stime,
            "peak_mb": usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    sample = parser.parse_args().data / "formats/wow-train-sample.json"
    records = list(map(json.dumps, json.loads(sample.read_bytes())))
    tenth, whole = measure(records, OFFICIAL_SIZE // 10), measure(records, OFFICIAL_SIZE)
    print(f"{'':12}{'a tenth':>10}{'whole':>10}{'ratio':>8}")
    for key in whole:
        print(f"{key:12}{tenth[key]:10,.0f}{whole[key]:10,.0f}{whole[key] / tenth[key]:8.1f}")


if __name__ == "__main__":
    main()
