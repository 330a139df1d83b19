class ModuleDocFragment:
    DOCUMENTATION = """
options:
  root:
    description:
      - The folder that holds everything of the lab's on the host.
      - Empty means C(/var/lib/benchlab) for root, and C(~/.local/share/benchlab) for anyone else.
    type: str
    default: ""
  caller:
    description:
      - The run that is calling, as its lock describes it. The lab's own playbooks set it.
    type: str
    default: ""
"""

    PASSWORDS = """
options:
  passwords:
    description:
      - Those of the running servers, from P(benchlab.mysql.server_passwords#lookup).
    type: str
    default: ""
"""
