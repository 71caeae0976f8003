"""The listeners of an application's own load balancer, and its certificates and rules on any listener."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from itertools import count

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Disruption, Effect, Harm, Step, retrying
from ..._core.engine.resource import State
from ..._core.errors import Failure, KnownError
from ..._core.iam.facts import Need, calls
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Request, dig, given
from ..names import balancer_name
from .balancer import NO_BALANCER, TAGS_LATER, describe_balancer, marks_of, target_groups_of
from .part import Part, is_marked_by, mark_tags, part_kind

HTTP, HTTPS = 80, 443
TLS_POLICY = "ELBSecurityPolicy-TLS13-1-2-2021-06"
# For the rule of a new service until it works. No DNS has this name.
STANDBY_HOST = "standby.invalid"
REDIRECT, NOT_FOUND = "redirect", "fixed-response"
_DEFAULT_ACTIONS: dict[str, Json] = {
    REDIRECT: {"RedirectConfig": {"Protocol": "HTTPS", "Port": str(HTTPS), "StatusCode": "HTTP_301"}},
    NOT_FOUND: {"FixedResponseConfig": {"StatusCode": "404", "ContentType": "text/plain", "MessageBody": "Not found"}},
}
_NO_LISTENER = KnownError("ListenerNotFound")
# A certificate that ACM has just issued takes a moment to reach the load balancer.
_NEW_CERTIFICATE = retrying(
    *(KnownError(code, retry_for=120) for code in ("CertificateNotFound", "UnsupportedCertificate"))
)
# Priorities go up to 50,000. Each depth of path has a band of them, the deepest first.
_BANDS, _BAND = 49, 1000
_LISTENER = "elasticloadbalancing:{ListenerArn}"


def listeners_of(aws: Reader, balancer_arn: str) -> list[Json]:
    return list(aws.items("elbv2:DescribeListeners", {"LoadBalancerArn": balancer_arn}, "Listeners", NO_BALANCER))


def certificates_of(aws: Reader, listener_arn: str) -> list[Json]:
    """The default one, and those that a client's host name selects. One that is both is there twice."""
    params = {"ListenerArn": listener_arn}
    return list(aws.items("elbv2:DescribeListenerCertificates", params, "Certificates", _NO_LISTENER))


def _rules_of(aws: Reader, listener_arn: str) -> list[Json]:
    rules = aws.items("elbv2:DescribeRules", {"ListenerArn": listener_arn}, "Rules", _NO_LISTENER)
    return [] if PLACEHOLDER in listener_arn else [rule for rule in rules if not rule.get("IsDefault")]


def _find_listeners(aws: Reader, app: str, _names: Collection[str] | None) -> Iterator[Live]:
    balancer = describe_balancer(aws, balancer_name(app))
    listeners = {one["ListenerArn"]: one for one in listeners_of(aws, balancer["LoadBalancerArn"])} if balancer else {}
    for arn, mark in marks_of(aws, listeners).items():
        listener = listeners[arn]
        settings = {
            "load_balancer": listener.get("LoadBalancerArn"),
            "otherwise": next((action.get("Type") for action in listener.get("DefaultActions", [])), None),
            "tls_policy": listener.get("SslPolicy"),
            "certificate": next((one.get("CertificateArn") for one in listener.get("Certificates", [])), None),
        }
        yield Live(name=f"{balancer_name(app)}:{listener['Port']}", arn=arn, mark=mark, settings=settings)


def _listener_members(settings: Json) -> Json:
    certificate = settings.get("certificate")
    return given(
        DefaultActions=[{"Type": settings["otherwise"], **_DEFAULT_ACTIONS[settings["otherwise"]]}],
        SslPolicy=settings.get("tls_policy"),
        Certificates=certificate and [{"CertificateArn": certificate}],
    )


class Listener(Part):
    """Its name is the load balancer's and the port, as in `shop:443`."""

    KIND = part_kind(
        "elbv2:listener",
        "listener",
        _find_listeners,
        calls(
            "elbv2:CreateListener",
            "elasticloadbalancing:{LoadBalancerArn}",
            also=[Need("elbv2:AddTags", ["*"])],
            later=f"{TAGS_LATER} DescribeListeners DescribeRules",
        ),
        calls("elbv2:ModifyListener DeleteListener", _LISTENER),
        races=("DuplicateListener", _NO_LISTENER.code),
    )
    ARN = ("elasticloadbalancing", "listener/app/{id}")

    @staticmethod
    def creation(name: str, desired: Desired) -> Step:
        port, settings = int(name.rpartition(":")[2]), desired.request
        params = {"LoadBalancerArn": settings["load_balancer"], "Port": port, "Tags": mark_tags(desired)}
        params |= {"Protocol": "HTTPS" if port == HTTPS else "HTTP"} | _listener_members(settings)
        return Step("elbv2:CreateListener", params, policy=_NEW_CERTIFICATE)

    @staticmethod
    def changes(live: Live, desired: Desired, differing: Collection[str]) -> Iterator[Step]:
        params = {"ListenerArn": live["arn"]} | _listener_members(desired.request)
        yield Step("elbv2:ModifyListener", params, list(differing), _NEW_CERTIFICATE)

    @staticmethod
    def deletion(live: Live) -> Iterator[Step]:
        yield Step("elbv2:DeleteListener", {"ListenerArn": live["arn"]})

    def effects(self, step: Step, state: State) -> Iterator[Effect]:
        if not self.absent:
            return
        with self.guard("see whose rules it has"):
            rules = {rule["RuleArn"]: rule for rule in _rules_of(self.aws, step.params["ListenerArn"])}
            others = [arn for arn, mark in marks_of(self.aws, rules).items() if not is_marked_by(self.parent, mark)]
        if others:
            names = [_route_of(rules[arn]) for arn in others]
            yield Harm("deletes rules that are not the application's", names=names, way_out="Move them first")


class ListenerCertificate(Part):
    """A further certificate of a listener. It cannot be tagged, and goes with the listener or the certificate."""

    KIND = part_kind(
        "elbv2:listener-certificate",
        "listener certificate for",
        lambda _aws, _app, _names: (),
        calls(
            "elbv2:AddListenerCertificates RemoveListenerCertificates",
            _LISTENER,
            later="elbv2:DescribeListenerCertificates",
        ),
    )
    ARN = ("elasticloadbalancing", "listener/app/{id}")

    def read(self, state: State) -> Live | None:
        wanted = state.desired.request
        if (predicted := super().read(state)) and predicted["settings"] == wanted:
            return predicted
        attached = [] if PLACEHOLDER in wanted["listener"] else certificates_of(self.aws, wanted["listener"])
        found = any(one.get("CertificateArn") == wanted["certificate"] and not one.get("IsDefault") for one in attached)
        return Live(name=self.name, mark=None, settings=wanted) if found else None

    @staticmethod
    def creation(name: str, desired: Desired) -> Step:
        certificates = [{"CertificateArn": desired.request["certificate"]}]
        params = {"ListenerArn": desired.request["listener"], "Certificates": certificates}
        return Step("elbv2:AddListenerCertificates", params, policy=_NEW_CERTIFICATE)


def _values(rule: Json, field: str) -> list[str]:
    config = {"host-header": "HostHeaderConfig", "path-pattern": "PathPatternConfig"}[field]
    conditions = (condition for condition in rule.get("Conditions", []) if condition.get("Field") == field)
    return next((dig(one, f"{config}.Values") or one.get("Values") or [] for one in conditions), [])


def _path_of(rule: Json) -> str:
    return min(_values(rule, "path-pattern"), key=len, default="/*").removesuffix("/*") or "/"


def _route_of(rule: Json) -> str:
    return "".join(_values(rule, "host-header")[:1]) + _path_of(rule)


def _target_of(rule: Json) -> str | None:
    return next((action["TargetGroupArn"] for action in rule.get("Actions", []) if "TargetGroupArn" in action), None)


def find_rules(aws: Reader, app: str, _names: Collection[str] | None) -> list[Live]:
    """A target group knows its load balancer, so the rules are found on a shared one that no option names too."""
    groups = target_groups_of(aws, app)
    balancers = dict.fromkeys(arn for group in groups for arn in group.get("LoadBalancerArns", []))
    listeners = [one for balancer in balancers for one in listeners_of(aws, balancer) if one["Port"] in (HTTP, HTTPS)]
    targets = {group["TargetGroupArn"] for group in groups}
    listed = aws.overlap(lambda listener: _rules_of(aws, listener["ListenerArn"]), listeners)
    found = {
        rule["RuleArn"]: (listener, rule)
        for listener, rules in zip(listeners, listed, strict=True)
        for rule in rules
        if _target_of(rule) in targets
    }
    marks = marks_of(aws, found)
    return [_reduced(*found[arn]) | {"mark": mark} for arn, mark in marks.items() if is_marked_by(app, mark)]


def _reduced(listener: Json, rule: Json) -> Live:
    settings = {
        "listener": listener["ListenerArn"],
        "host": "".join(_values(rule, "host-header")[:1]),
        "path": _path_of(rule),
        "target_group": _target_of(rule),
    }
    name = _route_of(rule) if listener["Port"] == HTTPS else settings["path"]
    return Live(name=name, arn=rule["RuleArn"], settings=settings)


def _rule_members(settings: Json) -> Json:
    path, host = settings["path"].rstrip("/"), settings["host"]
    conditions = [{"Field": "path-pattern", "PathPatternConfig": {"Values": [path, f"{path}/*"] if path else ["/*"]}}]
    conditions += [{"Field": "host-header", "HostHeaderConfig": {"Values": [host]}}] if host else []
    return {"Conditions": conditions, "Actions": [{"Type": "forward", "TargetGroupArn": settings["target_group"]}]}


def _catches(rule: Json, settings: Json) -> bool:
    """Whether the rule takes all the requests that these settings are for."""
    if any(condition.get("Field") not in ("host-header", "path-pattern") for condition in rule.get("Conditions", [])):
        return False
    if any("Regex" in str(condition) for condition in rule.get("Conditions", [])):
        return False
    request = {"host-header": settings["host"], "path-pattern": settings["path"].rstrip("/") + "/any"}
    return all(
        any(fnmatchcase(value, pattern) for pattern in _values(rule, field) or ["*"])
        for field, value in request.items()
    )


class Rule(Part):
    """Its name is its domain and path, or only the path for a service that has no domain."""

    KIND = part_kind(
        "elbv2:listener-rule",
        "listener rule",
        find_rules,
        calls(
            "elbv2:CreateRule",
            _LISTENER,
            also=[Need("elbv2:AddTags", ["*"])],
            later=f"{TAGS_LATER} DescribeListeners DescribeRules",
        ),
        calls("elbv2:ModifyRule DeleteRule", "elasticloadbalancing:{RuleArn}"),
        races=("PriorityInUse", "RuleNotFound"),
        # Two new rules must not choose the same priority.
        in_turn=True,
    )
    ARN = ("elasticloadbalancing", "listener-rule/app/{id}")
    FIXED = ("listener",)

    def look_up(self, request: Request, current: Live | None) -> Desired:
        if current:
            return Desired(self.options, request)
        rules = {int(rule["Priority"]): rule for rule in _rules_of(self.aws, request["listener"])}
        depth = min(request["path"].rstrip("/").count("/"), _BANDS - 1)
        # A digest keeps two runs on one shared listener apart.
        first = (_BANDS - depth) * _BAND + zlib.crc32(self.name.encode()) % (_BAND // 2)
        priority = next(number for number in count(first) if number not in rules)
        for number, rule in rules.items():
            is_twin = _route_of(rule) == request["host"] + request["path"]
            if _catches(rule, request) and (is_twin or number < priority):
                raise Failure(
                    f"rule {name_of(rule['RuleArn'])} of the listener, with priority {number}, takes its requests."
                    " Remove or narrow that rule, or choose another domain or path."
                )
        return Desired(self.options, request, {"priority": priority})

    @staticmethod
    def creation(name: str, desired: Desired) -> Step:
        params = {"ListenerArn": desired.request["listener"], "Priority": desired.facts.get("priority", _BANDS * _BAND)}
        params |= _rule_members(desired.request) | {"Tags": mark_tags(desired)}
        return Step("elbv2:CreateRule", params)

    @staticmethod
    def changes(live: Live, desired: Desired, differing: Collection[str]) -> Iterator[Step]:
        params = {"RuleArn": live["arn"]} | _rule_members(desired.request)
        effects = [Disruption("moves traffic to another service")] if "target_group" in differing else []
        yield Step("elbv2:ModifyRule", params, list(differing), effects=effects)

    @staticmethod
    def deletion(live: Live) -> Iterator[Step]:
        yield Step("elbv2:DeleteRule", {"RuleArn": live["arn"]})
