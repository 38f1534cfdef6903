import argparse
import json
import os
import shutil
import signal
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from chaos import report
from chaos.brokers import Subject
from chaos.checker import check
from chaos.disks import keep_mounts_private
from chaos.faults import faults_of, schedule
from chaos.run import Run
from mqplane.remote.configurations import read_file
from plumbing.errors import ActionableError


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/chaos", description="Injects faults while numbered messages flow. It needs root."
    )
    parser.add_argument("subject", nargs="?", type=Subject, choices=Subject, default="shared")
    add = parser.add_argument
    add("--seed", type=int, default=1, metavar="N", help="chooses the order and the victims")
    add("--faults", type=int, default=50, metavar="N", help="how many to inject (default: 50)")
    add("--minutes", type=float, default=15, metavar="N", help="begin none later (default: 15)")
    add("--only", metavar="FAULT,...", help="inject only these kinds")
    add("--lose", type=int, default=0, metavar="N", help="lose messages, to see the checker fail")
    add("--configuration", type=Path, metavar="FILE", help="the brokers' XML, if not the default")
    add("--json", action="store_true")
    arguments = parser.parse_args()
    if min(arguments.faults, arguments.lose) < 0 or not arguments.minutes > 0:
        parser.error("--faults and --lose cannot be negative, and --minutes must be above 0")
    known = list(faults_of(arguments.subject))
    arguments.only = arguments.only.split(",") if arguments.only else known
    if not set(arguments.only) <= set(known):
        parser.error(f"the faults of {arguments.subject} are {', '.join(known)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    configuration = arguments.configuration and read_file(arguments.configuration)
    keep_mounts_private()
    os.umask(0o022)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    directory = Path(tempfile.mkdtemp(prefix="mqplane-chaos-", dir="/tmp"))
    directory.chmod(0o711)  # brokers and PostgreSQL, which are not root, pass through
    run = Run(arguments.subject, arguments.seed, configuration)
    order = schedule(arguments.only, arguments.faults, arguments.seed)
    try:
        run.carry_out(directory, order, arguments.minutes * 60, arguments.lose)
    except BaseException:
        keep_evidence(run, directory)
        raise
    verdict = check(run.record)
    logs = None if verdict.passed else keep_evidence(run, directory)
    if verdict.passed:
        shutil.rmtree(directory)
    if arguments.json:
        print(json.dumps(report.as_json(run, len(order), verdict) | {"logs": logs}))
    else:
        print(report.as_text(run, len(order), verdict))
    return 0 if verdict.passed else 1


def keep_evidence(run: Run, directory: Path) -> str:
    logs = directory / "logs"
    (logs / "record.json").write_text(json.dumps(asdict(run.record)))
    print(f"The logs and the record are in {logs}.", file=sys.stderr)
    return str(logs)


try:
    sys.exit(main())
except (ActionableError, OSError) as error:
    sys.exit(str(error))
except KeyboardInterrupt:
    sys.exit(130)
