"""What the core must know of single AWS services, and no model or `Kind` says. The core itself names none.

These facts hold for whole requests and replies, also those that a task reads of a kind that it never imports.
"""

from __future__ import annotations

# Calls

# No call shows a resource of these services to another account, so a reply tells whose the credentials are.
NEVER_SHARED = ("ecs", "eks", "batch")
# Their replies are what a container printed: of any size, and no source of names or hidden values.
LOG_SERVICES = ("logs",)
# EC2 sends these with a 5xx status, although nothing was done, and capacity does not come back within seconds.
NO_CAPACITY = (
    "InsufficientCapacity",
    "InsufficientHostCapacity",
    "InsufficientInstanceCapacity",
    "InsufficientReservedInstanceCapacity",
    "UnfulfillableCapacity",
)
# The services with the most event handlers in botocore, among those that no task or credential provider calls.
NEVER_CALLED = ("s3", "s3-control", "rds", "glacier", "neptune", "docdb", "polly", "cloudsearchdomain")
# The rates at which ECS and EC2 refill their buckets: for reads, and for most writes.
READS_PER_SECOND, WRITES_PER_SECOND = 20, 5

# IAM

# The services that IAM knows by another name than botocore does.
IAM_PREFIXES = {"elb": "elasticloadbalancing", "elbv2": "elasticloadbalancing", "cloudcontrol": "cloudformation"}
# The types in the ARNs that may end in a revision.
REVISIONED_TYPES = ("task-definition", "job-definition")

# Members of requests, as AWS spells them

# The lists in which "" is an argument like any other.
ARGUMENT_LISTS = ("command", "entryPoint", "args")
# An empty one says something: it is the type of a pod's volume.
MEANINGFUL_WHEN_EMPTY = ("emptyDir",)
# Lists that AWS treats as sets, and that a step may copy from a reply, where their order is not promised.
UNORDERED_LISTS = (
    "capacityProviders",
    "environment",
    "secrets",
    "securityGroupIds",
    "securityGroups",
    "subnetIds",
    "subnets",
    "tags",
)
# Lists of names and values. Of a name that is given twice, the last value counts.
LAST_WINS = ("environment",)
# How the names of the members end in which surrounding space is never meant.
IDENTIFIERS = ("Arn", "Id", "image")
# Text that is a JSON document: a schedule's overrides, and policies.
DOCUMENTS = ("Input", "policy", "policyText")

# Members and options that may hold a secret, by their folded names

# The options of network drivers hold the password of the share.
WHOLLY_HIDDEN = ("configurationvalues", "userdata", "driveropts")
VARIABLES = ("environment", "env")
ARGUMENTS = ("command", "entrypoint", "args", "argv", "beforerelease")
# A Batch job's, and a log driver's.
PARAMETERS, LOG_OPTIONS = "parameters", "options"
LABELS = ("dockerlabels", "labels", "annotations", "hookdetails", "requiredclaims")
# A pattern for the other members that make a text suspect, if it cannot be parsed.
ALSO_SUSPECT = "driver_?opts"
# The argument after one of these is read by a shell.
BEFORE_A_SCRIPT = ("-c", "-ec", "-lc", "CMD-SHELL")
# A pattern for what only stands for a value: a variable of the shell or of Kubernetes, or a parameter of Batch.
STAND_IN = r"\$[{(]?[A-Z][A-Z0-9_]*[})]?|Ref::\w+"
# AWS shows tags to everyone who may list the resource, and `environment` is a common key of theirs.
# The lines of a log are masked as they are read.
NEVER_HIDDEN = ("tags", "resourcetags", "instancetags", "counttag", "lines")
# Their values name a resource, so they stay readable even where a hidden value equals one.
NAMING_OPTIONS = ("name", "cluster", "cluster_name", "family", "service", "job_definition_name")
