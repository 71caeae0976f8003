"""Submitting, following and stopping a Batch job."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..._core.aws.arns import check_identity, is_arn
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Disruption, Effect, Harm, Leftover, Plan, Policy, Step
from ..._core.compare.planning import plan_creation
from ..._core.engine.resource import Resource, State
from ..._core.engine.task import Context
from ..._core.engine.waiting import wait_options
from ..._core.errors import AwsError, Failure, Timeout
from ..._core.iam.facts import Need, calls, declare, tags_at_creation
from ..._core.input.limits import check_range
from ..._core.input.options import Option
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, Request, Result, dig, pick, without
from ..._shared.logs import LOG_OPTIONS, check_log_lines
from ..._shared.variables import with_variables
from ..job_definition.kind import CONSUMED, consumables, find_job_definition
from ..job_queue.kind import QUEUE, QUEUE_ARN
from .checks import check_definition, check_dependencies, check_queue, existing_job, find_job, find_queue
from .endings import failure_of, outline, standing
from .fields import SUBMIT, TABLE, checked_submission, job_id_of
from .placement import as_it_would_run, obstacles
from .reading import ENDED, KIND, STARTED, Namesakes, children_in, describe_jobs, is_array, job_in_snake_case

_SUBMISSION = without(TABLE.options(), "purge_tags")
# Seconds between two looks at why a job does not start. Most jobs are RUNNABLE for a while.
DIAGNOSIS_PAUSE = 60
STOPS = {"cancel": ("batch:CancelJob", "isCancelled"), "terminate": ("batch:TerminateJob", "isTerminated")}

_JOBS = "batch:job/{jobId=*}"
_TAGGED = [QUEUE_ARN, "batch:job-definition/{jobDefinition}", _JOBS]
_CONSUMED = (
    "consumableResourcePropertiesOverride",
    "nodeOverrides.nodePropertyOverrides.consumableResourcePropertiesOverride",
    *(f"seen.{path}" for path in CONSUMED),
)
_WHY_IT_FAILED = "batch:DescribeJobs ListJobs DescribeJobQueues DescribeComputeEnvironments logs:GetLogEvents"
declare(
    calls(
        SUBMIT,
        *_TAGGED,
        *consumables(*_CONSUMED),
        also=[
            tags_at_creation("batch", *_TAGGED),
            Need("logs:GetLogEvents", ["logs:log-group:/aws/batch/job:*"]),
        ],
        later=_WHY_IT_FAILED,
    ),
    calls("batch:CancelJob TerminateJob", _JOBS, later=_WHY_IT_FAILED),
)


def plan(desired: Desired, current: Live | None) -> Plan:
    operation = desired.options["operation"]
    if operation == "submit" and current is None:
        # SubmitJob has no token.
        submission = plan_creation(
            TABLE, desired, lambda request, causes: [Step(SUBMIT, request, causes, Policy(once=True))]
        )
        return replace(submission, kind="run")
    if operation not in STOPS or current is None or current.get("status") in ENDED:
        return Plan()
    if operation == "cancel":
        _refuse_if_started(current)
    action, accepted = STOPS[operation]
    if current.get(accepted) or current.get("isTerminated"):
        return Plan()
    effects: list[Effect] = [Disruption(f"{operation}s a job")]
    if operation == "cancel" and (running := children_in(current, *STARTED)):
        effects.append(Leftover("children that have started", running))
    step = Step(action, desired.request, ["operation"], effects=effects)
    return Plan([step], {"status": current.get("status")}, {"status": "FAILED"}, kind="run")


def _refuse_if_started(job: Json) -> None:
    """AWS answers the cancellation of such a job with success, and lets it run."""
    if job.get("status") in STARTED and not (is_array(job) or job.get("isTerminated")):
        raise Failure(
            f"it is {job['status']}, and a job that has started cannot be cancelled. Use operation: terminate."
        )


@dataclass
class Diagnosis:
    """Why the job could not start when that was last looked into."""

    obstacles: str | None
    at: float = 0


class Job(Resource):
    NOUN = "Batch job"
    TABLE = TABLE
    OPTIONS = (
        {"operation": Option(str, default="submit", choices=("submit", "wait", "cancel", "terminate"))}
        | _SUBMISSION
        | {"job_id": str, "reason": str}
        | wait_options(3600)
        | LOG_OPTIONS
    )
    plan = staticmethod(plan)

    def __init__(self, options: Options, aws: Reader, context: Context) -> None:
        super().__init__(options, aws, context)
        self._operation: str = options["operation"]
        self._submitting = self._operation == "submit"
        self._id = job_id_of(options.get("job_id", ""), aws.region, "job_id")

    @property
    def name(self) -> str:
        return self.options.get("name", "") if self._submitting else self._id

    def validate(self) -> None:
        check_log_lines(self.options)
        if self._submitting and "job_id" in self.options:
            raise Failure("job_id needs operation: wait, cancel or terminate.")
        if not (self._submitting or self._id):
            raise Failure(f"operation: {self._operation} needs job_id.")
        if not self._submitting and (unused := pick(self.options, *_SUBMISSION)):
            raise Failure(f"only operation: submit takes {' and '.join(unused)}.")
        if "reason" in self.options and self._operation not in STOPS:
            raise Failure("reason needs operation: cancel or terminate.")
        self.refuse_blank("depends_on", "the job would wait for no other")
        if unset := [str(name) for name, value in self.options.get("parameters", {}).items() if value is None]:
            raise Failure(
                f"parameters.{unset[0]} is null, so the job would run with its definition's value, or with none."
                " Is a variable unset? Give a value, or omit the parameter."
            )

    def request(self) -> Request:
        if self._submitting:
            return checked_submission(TABLE.request(with_variables(TABLE, self.options, self.warn)), self.aws.region)
        reason = self.options.get("reason", "Stopped by Ansible")
        check_range(reason, 1, 1024, "reason")
        return Request(jobId=self._id, reason=reason)

    def read(self, state: State) -> Live | None:
        known = _last_seen(state)
        if self._submitting and not (known and self.waits(state)):
            return known
        if known is None:
            job = existing_job(self, self._id, "the job")
            if job and is_arn(self.options["job_id"]):
                check_identity(self.options["job_id"], job["jobArn"], "job_id")
            return job
        # A job that was just submitted may be missing from a read.
        job = find_job(self, known["jobId"]) or known
        if self._operation == "cancel":
            _refuse_if_started(job)
        return job

    def look_up(self, request: Request, current: Live | None) -> Desired:
        if not self._submitting:
            if self.context.check_mode and self._operation == "wait" and current:
                if current.get("status") == "FAILED":
                    raise failure_of(self, current)
                self._predict_success([current])
            return Desired(self.options, request)
        reference, definition = request["jobDefinition"], Live()
        with self.advisory("check the job definition"):
            what = f"ACTIVE job definition '{reference}'"
            definition = self.require_own(what, lambda: find_job_definition(self.aws, reference)) or definition
        # The revision that was checked is the one to run, whatever is registered meanwhile.
        request |= {"jobDefinition": definition.get("jobDefinitionArn", reference)}
        return Desired(self.options, request, {"definition": definition})

    def check(self, plan: Plan, state: State) -> Json:
        if not self._submitting:
            return {}
        request, definition = plan.steps[0].params, state.desired.facts["definition"]
        found: Json = {}
        check_definition(request, definition)
        queue = None
        with self.advisory("check the job queue"):
            queue = self.require_own(
                f"job queue '{request['jobQueue']}'", lambda: find_queue(self, request["jobQueue"])
            )
        with self.advisory("check the jobs that it depends on"):
            check_dependencies(self, request)
        if queue:
            check_queue(self, request, queue)
            platforms = definition.get("platformCapabilities") or (["EC2"] if definition else [])
            job = {"platformCapabilities": platforms} | as_it_would_run(definition, request)
            found |= {"queue": queue, "obstacles": self._obstacles(job, queue)}
        if not self.context.check_mode:
            with self.advisory("list the earlier jobs of its name, by which it would recover from a lost reply"):
                found["namesakes"] = Namesakes(self, request)
        return found

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        if reasons := state.findings.get("obstacles"):
            way_out = f"It would stay RUNNABLE while {reasons}. Change the job or the environment"
            yield Harm("blocks the queue with a job that cannot run", way_out=way_out)

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        request = plan.steps[0].params
        if job := state.current:
            job = job | {STOPS[self._operation][1]: True, "statusReason": request["reason"], "status": "FAILED"}
            return self.aws.predictions.record(KIND, job["jobId"], job)
        # The name keeps apart the jobs of one preview.
        job_id = f"{PLACEHOLDER} of {self.name}"
        job = Live(pick(request, "jobName", "jobDefinition", "arrayProperties", "dependsOn", "timeout", "tags"))
        job |= {
            "jobId": job_id,
            "jobArn": self.aws.arn("batch", f"job/{job_id}"),
            "jobQueue": dig(state.findings, "queue.jobQueueArn") or request["jobQueue"],
            "parameters": state.desired.facts["definition"].get("parameters", {}) | request.get("parameters", {}),
            "status": "SUBMITTED",
        }
        if self.waits(state):
            self._predict_success([job])
            return job | {"status": "SUCCEEDED"}
        return self.aws.predictions.record(KIND, job_id, job)

    def watch(self, state: State) -> Diagnosis:
        return Diagnosis(state.findings.get("obstacles"))

    def waits(self, state: State) -> bool:
        return super().waits(state) or self._operation == "wait"

    def busy(self, state: State) -> str | None:
        queue = state.findings.get("queue")
        if queue and not state.current and queue.get("status") in QUEUE.lifecycle.busy:
            status = dig(find_queue(self, QUEUE.name_of(queue)), "status")
            return f"the job queue is {status}" if status in QUEUE.lifecycle.busy else None
        return None

    def recover(self, error: AwsError, step: Step, state: State) -> Json | None:
        if step.action != SUBMIT or not error.uncertain:
            return None
        if "namesakes" not in state.findings:
            raise Failure(
                f"{error.message} Without batch:ListJobs it cannot look for the job, and will not submit again."
            )
        if job := state.findings["namesakes"].newcomer():
            self.warn(f"SubmitJob went unanswered. The new job {job['jobId']} fits, and is taken to be this one.")
        return job

    def progress(self, state: State) -> str | None:
        job, diagnosis = state.current or Live(), state.watcher(Diagnosis)
        if job.get("status") == "FAILED" and self._operation not in STOPS:
            raise failure_of(self, job)
        if job.get("status") in ENDED:
            return None
        if not (diagnosis and _is_queued(job)):
            return standing(job)
        if self.waiter.elapsed() - diagnosis.at >= DIAGNOSIS_PAUSE:
            diagnosis.at, diagnosis.obstacles = self.waiter.elapsed(), self._obstacles(job)
        return standing(job) + (f", but {diagnosis.obstacles}" if diagnosis.obstacles else "")

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        """After a timeout, the usual advice to run it again would submit another job."""
        if not (isinstance(failure, Timeout) and (job := _last_seen(state)) and self._operation not in STOPS):
            return
        failure.message = f"timed out after {self.waiter.timeout:.0f} s. Last seen: {standing(job)}."
        if _is_queued(job) and (reasons := self._obstacles(job)):
            failure.message += f" It cannot start while {reasons}."
        failure.message += f' AWS reported: "{job["statusReason"]}".' if job.get("statusReason") else ""
        failure.message += (
            f" The job was not stopped. To go on waiting, use operation: wait with job_id: {job['jobId']}."
        )

    def result(self, state: State) -> Result:
        job = _last_seen(state)
        if job and self.waits(state) and self._operation not in STOPS and job.get("status") != "SUCCEEDED":
            job = outline(job)
        return Result(job_id=job["jobId"], job=job_in_snake_case(job)) if job else Result()

    def _predict_success(self, jobs: list[Live]) -> None:
        """A job succeeds only after all those that it depends on have."""
        while self.aws.predictions.enabled and (jobs := [job for job in jobs if job.get("status") not in ENDED]):
            for job in jobs:
                self.aws.predictions.record(KIND, job["jobId"], job | {"status": "SUCCEEDED"})
            earlier = [item["jobId"] for job in jobs for item in job.get("dependsOn", []) if "jobId" in item]
            jobs = describe_jobs(self.aws, earlier)

    def _obstacles(self, job: Json, queue: Live | None = None) -> str | None:
        with self.advisory("check whether a compute environment can run the job"):
            queue = queue or (find_queue(self, job["jobQueue"]) if "jobQueue" in job else None)
            return obstacles(self, job, queue or {})
        return None


def _last_seen(state: State) -> Live | None:
    """Until a read shows a new job, it is known from the reply."""
    submitted = (write for write in state.writes if write.step.action == SUBMIT)
    replies = (
        Live(pick(step.params, "jobName", "jobDefinition"), status="SUBMITTED") | reply for step, reply in submitted
    )
    return state.current or next(replies, None)


def _is_queued(job: Json) -> bool:
    """Ready to run, with nothing of it running."""
    return job.get("status") == "RUNNABLE" or (children_in(job, "RUNNABLE") > 0 and not children_in(job, *STARTED))
