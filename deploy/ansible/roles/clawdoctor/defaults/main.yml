# Each is described in ../meta/argument_specs.yml.
clawdoctor_binary: ""
clawdoctor_path: /usr/local/bin/clawdoctor
clawdoctor_user: ""
clawdoctor_policy: recommended
clawdoctor_args: []
clawdoctor_environment: {}
clawdoctor_fail_on_error: true
