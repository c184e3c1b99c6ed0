argument_specs:
  main:
    short_description: Check and repair an OpenClaw install
    options:
      clawdoctor_binary:
        description: A binary on the control machine to install first. Empty if the hosts have one.
        type: str
      clawdoctor_path:
        description: Where the binary is on the hosts.
        type: str
      clawdoctor_user:
        description: The account that runs OpenClaw. Empty for the one that the play runs as.
        type: str
      clawdoctor_policy:
        description: How much is repaired. Each choice includes those before it.
        type: str
        choices: [report, safe, recommended, service, aggressive]
      clawdoctor_args:
        description: More arguments, such as --profile, --release or --skip.
        type: list
        elements: str
      clawdoctor_environment:
        description: Variables for the run, such as PATH or OPENCLAW_STATE_DIR.
        type: dict
      clawdoctor_fail_on_error:
        description: Whether a host fails if an error remains. It always fails if clawdoctor could not run.
        type: bool
