"""A certificate that an application requests for its domain, with the DNS record that proves the domain is its own."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Plan, Policy, Step, retrying
from ..._core.engine.resource import State
from ..._core.errors import Failure, KnownError
from ..._core.iam.facts import Need, calls
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Result, dig, pick
from ..names import balancer_name
from .dns import TTL, change, marker_for, read_records, value_of, zone_for
from .listeners import HTTPS, Listener, certificates_of, listeners_of
from .part import RELEASE_SECONDS, Part, is_marked_by, mark_in, mark_tags, part_kind

ISSUED, PENDING = "ISSUED", "PENDING_VALIDATION"
NO_CERTIFICATE = KnownError("ResourceNotFoundException")
# ACM lists only RSA_2048 unless it is asked for more.
_KEY_TYPES = ["RSA_2048", "RSA_3072", "RSA_4096", "EC_prime256v1", "EC_secp384r1", "EC_secp521r1"]
_ANY_CERTIFICATE = "acm:certificate/*"


def summaries(aws: Reader) -> list[Json]:
    return list(aws.items("acm:ListCertificates", {"Includes": {"keyTypes": _KEY_TYPES}}, "CertificateSummaryList"))


def describe_certificate(aws: Reader, arn: str) -> Json | None:
    return dig(aws.find("acm:DescribeCertificate", {"CertificateArn": arn}, NO_CERTIFICATE), "Certificate")


def mark_of(aws: Reader, arn: str) -> str:
    return mark_in(dig(aws.find("acm:ListTagsForCertificate", {"CertificateArn": arn}, NO_CERTIFICATE), "Tags"))


def _find(aws: Reader, app: str, names: Collection[str] | None) -> Iterator[Live]:
    """An account may have many for one domain, so those of others are no obstacle."""
    candidates = [
        summary["CertificateArn"]
        for summary in summaries(aws)
        if summary.get("Type", "AMAZON_ISSUED") == "AMAZON_ISSUED"
        and len(summary.get("SubjectAlternativeNameSummaries", [])) <= 1
        and (names is None or summary.get("DomainName") in names)
    ]
    for arn, mark in zip(candidates, aws.overlap(lambda arn: mark_of(aws, arn), candidates), strict=True):
        if is_marked_by(app, mark) and (certificate := describe_certificate(aws, arn)):
            yield _reduced(aws, certificate, mark)


def _reduced(aws: Reader, certificate: Json, mark: str) -> Live:
    name = certificate["DomainName"]
    proof = next((one.get("ResourceRecord") for one in certificate.get("DomainValidationOptions", [])), None)
    live = Live(name=name, arn=certificate["CertificateArn"], mark=mark, proof=proof, settings={}, records=[])
    live |= {"state": certificate.get("Status"), **pick(certificate, "InUseBy", "FailureReason")}
    if proof and (zone := zone_for(aws, name)):
        # Every certificate of the account for this domain has the same record, so it may be another's.
        records = read_records(aws, zone, proof["Name"].rstrip("."), "CNAME")
        if any(value_of(record).rstrip(".") == proof["Value"].rstrip(".") for record in records.own):
            live["settings"] = {"validated_in": zone}
        live |= {"zone": zone, "records": [*records.own, *records.marker] if records.mark == mark else []}
    return live


class Certificate(Part):
    KIND = part_kind(
        "acm:certificate",
        "certificate for",
        _find,
        calls(
            "acm:RequestCertificate",
            also=[Need("acm:AddTagsToCertificate DescribeCertificate ListTagsForCertificate", [_ANY_CERTIFICATE])],
        ),
        calls("acm:DescribeCertificate ListTagsForCertificate DeleteCertificate", "acm:{CertificateArn}"),
        races=(NO_CERTIFICATE.code, "InvalidChangeBatch"),
    )
    # AWS says that validation can take 30 minutes.
    TIMEOUT = 2400
    ARN = ("acm", "certificate/{id}")
    CHOSEN_BY_AWS = {"proof": {"Name": f"{PLACEHOLDER}.", "Value": PLACEHOLDER}}
    SET_AFTERWARDS = ("validated_in",)

    def read(self, state: State) -> Live | None:
        live = super().read(state)
        if not (live and self.absent):
            return live
        records = live.get("records", [])
        if records and self._shares_its_proof(live):
            records = [record for record in records if record["Type"] != "CNAME"]
        return live | {"listeners": list(self._listeners_with(live)), "records": records}

    def _shares_its_proof(self, live: Live) -> bool:
        """Another certificate for the name, or for the wildcard under it, is renewed through the same record."""
        return any(
            name.removeprefix("*.") == self.name
            for other in summaries(self.aws)
            if other["CertificateArn"] != live["arn"]
            for name in (other.get("DomainName", ""), *other.get("SubjectAlternativeNameSummaries", []))
        )

    def _listeners_with(self, live: Live) -> Iterator[str]:
        """Those that have it as a further certificate. ACM deletes none that is in use."""
        own = balancer_name(self.parent)
        for balancer in (arn for arn in live.get("InUseBy", []) if ":loadbalancer/app/" in arn):
            if f"/app/{own}/" in balancer and not Listener.KIND.read(self.aws, f"{own}:{HTTPS}", self.parent):
                continue
            for listener in (one for one in listeners_of(self.aws, balancer) if one.get("Certificates")):
                further = [
                    one for one in certificates_of(self.aws, listener["ListenerArn"]) if not one.get("IsDefault")
                ]
                if live["arn"] in [one.get("CertificateArn") for one in further]:
                    yield listener["ListenerArn"]

    @classmethod
    def plan(cls, desired: Desired, current: Live | None) -> Plan:
        if desired.absent or not (current and _is_void(current)):
            return super().plan(desired, current)
        # ACM gives up after 72 hours, and only a new request starts again.
        anew = super().plan(desired, None)
        steps = anew.steps[:1] if current["settings"] == desired.request else anew.steps
        return replace(anew, steps=[replace(_deletion(current), options=["state"]), *steps])

    @staticmethod
    def creation(name: str, desired: Desired) -> Step:
        params = {"DomainName": name, "ValidationMethod": "DNS", "Tags": mark_tags(desired)}
        return Step("acm:RequestCertificate", params, policy=Policy(once=True))

    @staticmethod
    def changes(live: Live, desired: Desired, differing: Collection[str]) -> Iterator[Step]:
        # ACM takes a few seconds to name the record, and `busy` waits for that.
        proof = live["proof"] or Certificate.CHOSEN_BY_AWS["proof"]
        record = {"Name": proof["Name"], "Type": "CNAME", "TTL": TTL, "ResourceRecords": [{"Value": proof["Value"]}]}
        records = [record, marker_for(proof["Name"].rstrip("."), desired)]
        yield change(desired.request["validated_in"], "UPSERT", records, "validated_in")

    @staticmethod
    def deletion(live: Live) -> Iterator[Step]:
        for listener in live["listeners"]:
            params = {"ListenerArn": listener, "Certificates": [{"CertificateArn": live["arn"]}]}
            yield Step("elbv2:RemoveListenerCertificates", params)
        # The record goes first, since only the certificate tells its name.
        if live.get("records"):
            yield change(live["zone"], "DELETE", live["records"])
        yield _deletion(live)

    def busy(self, state: State) -> str | None:
        current = state.current
        is_new = current and not self.absent and current.get("state") == PENDING
        return "ACM has not named its DNS record yet" if is_new and not dig(current, "proof") else None

    def progress(self, state: State) -> str | None:
        """A listener takes only an issued one, so this wait cannot be skipped."""
        current = state.current
        if self.absent or current is None:
            return super().progress(state)
        if _is_void(current):
            reason = f" ({current['FailureReason']})" if "FailureReason" in current else ""
            raise Failure(f"its status is {current['state']}{reason}. The next run requests another.")
        pending = "PENDING_VALIDATION, which ends only if the domain is delegated to its Route 53 zone"
        return pending if current.get("state") == PENDING else None

    def result(self, state: State) -> Result:
        return Result(pick(state.current or {}, "arn"))


def _is_void(live: Live) -> bool:
    return live.get("state") in ("VALIDATION_TIMED_OUT", "FAILED")


def _deletion(live: Live) -> Step:
    in_use = retrying(KnownError("ResourceInUseException", retry_for=RELEASE_SECONDS))
    return Step("acm:DeleteCertificate", {"CertificateArn": live["arn"]}, policy=in_use)
