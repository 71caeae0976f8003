"""`make bench`: this collection against community.aws and OpenTofu, in turns, on one emulator."""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

import yaml

from tests import opentofu
from tests.benchmarks import stacks
from tests.benchmarks import workloads as single_modules
from tests.benchmarks.setup import PEER, adopt_in_opentofu, install_community_aws, populate
from tests.benchmarks.workloads import LATENCY, SMOKE, Sizes
from tests.emulator import Emulator
from tests.support.ansible import BIN, ansible_environment
from tests.support.world import build_network, build_world

PARTS = single_modules.PARTS | stacks.PARTS
MEASURES = {"wall": "Wall s", "cpu": "CPU s", "memory": "Peak MiB", "calls": "AWS calls", "throttled": "Throttled"}


class Bench:
    def __init__(self, emulator, folder, workloads, sizes):
        self.emulator, self.folder = emulator, folder
        self.environment = ansible_environment(emulator, folder)
        world = build_world(emulator)
        populate(emulator, world, {workload.cluster for workload in workloads} - {None})
        self.sizes = sizes
        self.variables = world.variables() | {"eks_subnet_ids": build_network(emulator, stacks.EKS_REGION).subnets}
        eks = emulator.service("eks", region=stacks.EKS_REGION)
        eks.seconds = dict(zip(("cluster", "nodegroup", "addon"), sizes.eks_seconds, strict=True))
        for workload in workloads:
            if workload.peer == "opentofu" and workload.cluster:
                self.tofu = adopt_in_opentofu(emulator, world, folder / "tofu", workload.cluster)
            if workload.applied_first:
                command, environment = self.command(replace(workload, arguments=()))
                subprocess.run(command, env=environment, cwd=folder, check=True, capture_output=True)

    def command(self, workload):
        region = dict.fromkeys(("AWS_REGION", "AWS_DEFAULT_REGION"), workload.region)
        if workload.configuration:
            tofu = opentofu.OpenTofu(self.emulator, self.folder / "tofu-apply")
            (tofu.folder / "main.tf").write_text(workload.configuration)
            return tofu.command("apply", "-auto-approve"), tofu.environment | region
        if workload.peer == "opentofu":
            return self.tofu.command("plan", "-detailed-exitcode"), self.tofu.environment
        command = [(PEER / "bin" if workload.peer else BIN) / "ansible-playbook", *workload.arguments]
        if workload.tasks:
            play = {"hosts": "localhost", "gather_facts": False, "vars": self.variables, "tasks": workload.tasks}
            (self.folder / "play.yml").write_text(yaml.safe_dump([play]))
            command.append("play.yml")
        return command, self.environment | region | {"GANTRY_AWS_DIRECT": str(workload.direct)}

    def measure(self, workload):
        command, environment = self.command(workload)
        (self.folder / "site.yml").unlink(missing_ok=True)
        emulator = self.emulator
        emulator.calls.clear()
        emulator.be_ideal()
        ecs = emulator.service("ecs", region=workload.region)
        ecs.rollout_seconds = (
            self.sizes.rollout_seconds if workload.rollout_seconds is None else workload.rollout_seconds
        )
        if workload.distant:
            emulator.add_latency(LATENCY)
            emulator.limit_rates()
        measured = [sys.executable, Path(__file__).with_name("measure.py"), *command]
        cost = json.loads(subprocess.check_output(measured, env=environment, cwd=self.folder))
        if emulator.defects or ("changed=0" in cost["end"] or "No changes" in cost["end"]) == workload.changes:
            sys.exit(f"The run did not do the work that was to be timed:\n{cost['end']}{emulator.defects[:1]}")
        return cost | {"calls": len(emulator.calls), "throttled": sum(call.throttled for call in emulator.calls)}


def report_work(medians):
    print("", f"| Work | {' | '.join(MEASURES.values())} |", "|---" * (len(MEASURES) + 1) + "|", sep="\n")
    for name, row in medians.items():
        cells = (f"{row[key]:.{2 if key in ('wall', 'cpu') else 0}f}" for key in MEASURES)
        print(f"| {name} | {' | '.join(cells)} |")


def report_targets(rounds, targets):
    """Return whether every measured target holds. A machine's speed drifts, so a ratio is taken within each round."""
    print("", "| Ratio | Measured | Target |", "|---|---|---|", sep="\n")
    all_hold = True
    for target in targets:
        wanted = f"at least {target.at_least}" if target.at_least else f"at most {target.at_most}"
        try:
            value = median(map(target.ratio, rounds))
        except KeyError:
            print(f"| {target.description} | skipped | {wanted} |")
            continue
        holds = target.at_least <= value <= target.at_most
        all_hold &= holds
        print(f"| {target.description} | {value:.2f} | {wanted}{'' if holds else ': MISSED'} |")
    return all_hold


def arguments():
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=3, help="of the workloads that take seconds (default: 3)")
    parser.add_argument("--skip", action="append", default=[], help="leave out workloads whose name holds this text")
    parser.add_argument("--smoke", action="store_true", help="run each workload once at a tiny size, and judge nothing")
    given = parser.parse_args()
    if unknown := sorted(set(given.parts) - set(PARTS)):
        parser.error(f"no part named {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    return given


def with_peers_installed(workloads):
    peers = {workload.peer for workload in workloads.values()}
    if "community.aws" in peers:
        install_community_aws()
    if "opentofu" in peers and (reason := opentofu.install()):
        print(f"Skipping OpenTofu. {reason}")
        return {name: workload for name, workload in workloads.items() if workload.peer != "opentofu"}
    return workloads


def main():
    given = arguments()
    sizes, rounds = (SMOKE, 1) if given.smoke else (Sizes(), given.rounds)
    parts = [PARTS[name](sizes) for name in given.parts or PARTS]
    workloads = with_peers_installed(
        {name: one for part, _ in parts for name, one in part.items() if not any(text in name for text in given.skip)}
    )
    samples = {name: [] for name in workloads}
    with Emulator() as emulator, tempfile.TemporaryDirectory() as folder:
        bench = Bench(emulator, Path(folder), workloads.values(), sizes)
        for number in range(1, rounds + 1):
            for name, workload in workloads.items():
                if number == 1 or not workload.long:
                    samples[name].append(bench.measure(workload))
                    print(f"round {number}: {name}: {samples[name][-1]['wall']:.2f} s", flush=True)
    medians = {name: {key: median(row[key] for row in rows) for key in MEASURES} for name, rows in samples.items()}
    report_work(medians)
    if not given.smoke:
        by_round = [{name: rows[number % len(rows)] for name, rows in samples.items()} for number in range(rounds)]
        sys.exit(not report_targets(by_round, [target for _, targets in parts for target in targets]))


if __name__ == "__main__":
    main()
