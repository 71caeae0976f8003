#!/usr/bin/python
# Copyright: Contributors to the gantry.aws collection
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ecs_logs_info
short_description: Read the logs of an ECS service or task
version_added: 0.3.0
description:
  - Returns the last lines that the containers wrote to CloudWatch Logs, merged in time order.
    Tasks that have stopped are included.
  - It finds the log groups in the task definitions. It warns of a container that does not use the C(awslogs) driver.
author:
  - gantry.aws contributors (!UNKNOWN)
options:
  cluster:
    description: Name or ARN of the cluster. If omitted, the one in the ARN of O(service) or O(task), or C(default).
    type: str
  service:
    description: Name or ARN of the service. Give this, O(task), or both.
    type: str
  task:
    description: Id or ARN of one task. For a task that ECS has forgotten, give O(service) too.
    type: str
  container:
    description: Read only the container of this name.
    type: str
  since:
    description:
      - Where to begin. An age such as V(15m), V(2h) or V(1d), or a time such as V(2026-03-04T12:00:00Z).
        A time without a zone is in UTC.
      - If omitted, an hour before O(until), or with O(task) the start of its log.
    type: str
  until:
    description: Where to end, in the same forms as O(since). If omitted, now.
    type: str
  filter:
    description: Return only the log events that hold this text, in the same letter case. It is not a pattern.
    type: str
  limit:
    description: The most lines to return, from 1 to 10000. The newest are kept.
    type: int
    default: 200
notes:
  - "IAM actions: C(ecs:DescribeClusters), C(ecs:DescribeServices), C(ecs:ListTasks), C(ecs:DescribeTasks),
    C(ecs:DescribeTaskDefinition), C(logs:FilterLogEvents)."
  - ECS forgets a task about an hour after it stops. Older tasks are found in the service's last 100 events,
    and their logs are sought where the service logs today.
  - Control characters are removed. Values of the containers' environment variables, and what looks like a secret,
    are masked unless O(show_hidden_values=true). A log may hold other secrets.
seealso:
  - module: gantry.aws.ecs_task_info
  - module: gantry.aws.ecs_exec
extends_documentation_fragment:
  - gantry.aws.common
  - gantry.aws.common.reads
"""

EXAMPLES = r"""
- name: Create the cluster
  gantry.aws.ecs_cluster:
    name: main

- name: Register the task definition
  gantry.aws.ecs_taskdefinition:
    family: shop
    launch_type: FARGATE
    network_mode: awsvpc
    cpu: 256
    memory: 512
    execution_role_arn: "{{ task_execution_role_arn }}"
    containers:
      - name: app
        image: nginx:1.27
        logConfiguration:
          logDriver: awslogs
          options:
            awslogs-group: /ecs/shop
            awslogs-region: us-east-1
            awslogs-stream-prefix: web

- name: Run the service
  gantry.aws.ecs_service:
    cluster: main
    name: web
    task_definition: shop
    desired_count: 1
    launch_type: FARGATE
    network_configuration:
      subnets: "{{ subnet_ids }}"
    wait: true

- name: Find the errors of the last quarter of an hour
  gantry.aws.ecs_logs_info:
    cluster: main
    service: web
    since: 15m
    filter: ERROR
  register: errors

- name: Show them
  ansible.builtin.debug:
    var: errors.lines
"""

RETURN = r"""
lines:
  description:
    - Oldest first. Each has the time in UTC, the task's id, the container's name, a bar and the text.
    - A log event of more than 16000 characters is shortened, and ends in C([cut]).
  returned: success
  type: list
  elements: str
  sample: ["2026-03-04T12:00:01.250Z 0123456789abcdef0123456789abcdef app | ERROR no route to db"]
truncated:
  description: Whether older lines were left out because of O(limit).
  returned: success
  type: bool
log_groups:
  description: The log groups that the containers write to.
  returned: success
  type: list
  elements: str
containers_left_out:
  description: The containers that do not use the C(awslogs) driver.
  returned: success
  type: list
  elements: str
plan:
  description: Always empty, since nothing is written.
  returned: always
  type: list
  elements: dict
"""

from ..module_utils._core.engine.module import run_module
from ..module_utils._ecs.logs import LogsInfo


def main() -> None:
    run_module(LogsInfo)


if __name__ == "__main__":
    main()
