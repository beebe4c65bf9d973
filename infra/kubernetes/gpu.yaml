# Trains and embeds, one job at a time on one card.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: esle-gpu
spec:
  replicas: 1
  # A rolling update would wait for a second card.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: esle, queue: gpu }
  template:
    metadata:
      labels: { app: esle, queue: gpu }
      annotations: { prometheus.io/scrape: 'true', prometheus.io/port: '9464' }
    spec:
      serviceAccountName: esle
      terminationGracePeriodSeconds: 120
      tolerations: [{ key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }]
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: registry.example.com/esle:cuda
          args: [worker, --queues=gpu, --device=cuda, --listen=0.0.0.0:9464, --grace=110]
          envFrom:
            - configMapRef: { name: esle }
            - secretRef: { name: esle, optional: true }
          ports: [{ name: monitor, containerPort: 9464 }]
          livenessProbe:
            httpGet: { path: /healthz, port: monitor }
            initialDelaySeconds: 30
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: monitor }
            timeoutSeconds: 5
          resources:
            requests: { cpu: '4', memory: 8Gi }
            limits: { memory: 16Gi, nvidia.com/gpu: 1 }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: scratch, mountPath: /work }]
      volumes: [{ name: scratch, emptyDir: {} }]
