# Choose a time when no refresh is running: while one is, gc removes snapshots but no objects.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: esle-gc
spec:
  schedule: '0 14 * * *'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          serviceAccountName: esle
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: gc
              image: registry.example.com/esle:cpu
              args: [gc, --keep=7, --keep-days=30]
              envFrom:
                - configMapRef: { name: esle }
                - secretRef: { name: esle, optional: true }
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
