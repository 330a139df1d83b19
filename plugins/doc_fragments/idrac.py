class ModuleDocFragment:
    DOCUMENTATION = """
options:
  idrac:
    description: How to reach the iDRAC.
    type: dict
    required: true
    suboptions:
      address:
        description: The iDRAC's name or address, with an optional port.
        type: str
        required: true
      username:
        description: The iDRAC account.
        type: str
        default: root
      password:
        description: The account's password. It is never logged or returned.
        type: str
        required: true
      validate_certs:
        description: Whether to check the iDRAC's certificate.
        type: bool
        default: true
      ca_path:
        description: A PEM file on the control node to check the certificate against.
        type: str
  timeout:
    description: The longest wait for the BIOS job, and for a shutdown, in seconds.
    type: float
    default: 1800
  poll:
    description: Seconds between two requests to the iDRAC while waiting.
    type: float
    default: 10
attributes:
  check_mode:
    description: Reads the iDRAC, and writes nothing to it.
    support: full
  diff_mode:
    description: Shows each attribute that changes, before and after.
    support: full
notes:
  - Delegate the task to localhost. It writes through the Redfish modules of community.general.
"""
