# A gateway whose volume is repaired by an init container. The image is the one that deploy/docker builds.
# The claim and the secret have the names that OpenClaw's own manifests give them.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: openclaw
spec:
  replicas: 1
  # The old gateway must be gone before its files are repaired for the new one.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: openclaw }
  template:
    metadata:
      labels: { app: openclaw }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        # Otherwise every start opens every file to the group, and every start has that to repair.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      # The two share their image, variables and volumes, so that clawdoctor sees what the gateway will.
      initContainers:
        - name: clawdoctor
          command: [clawdoctor-entrypoint]
          terminationMessagePolicy: FallbackToLogsOnError
          image: &image openclaw-with-clawdoctor:2026.9.6
          env: &env
            - { name: HOME, value: /home/node }
            - { name: XDG_CACHE_HOME, value: /tmp/cache }
          envFrom: &secrets
            - secretRef: { name: openclaw-secrets }
          volumeMounts: &mounts
            - { name: state, mountPath: /home/node/.openclaw }
            - { name: tmp, mountPath: /tmp }
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          # Some repairs run OpenClaw itself.
          resources: &resources
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
      containers:
        - name: gateway
          command: [tini, -s, --, openclaw, gateway, run]
          ports:
            - { name: gateway, containerPort: 18789 }
          image: *image
          env: *env
          envFrom: *secrets
          volumeMounts: *mounts
          securityContext: *confined
          resources: *resources
      volumes:
        - name: state
          persistentVolumeClaim: { claimName: openclaw-home-pvc }
        - name: tmp
          emptyDir: {}
