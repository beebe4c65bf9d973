# Downloads maps and cuts them into shards, on its scratch disk.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: esle-crawl
spec:
  replicas: 1
  selector:
    matchLabels: { app: esle, queue: crawl }
  template:
    metadata:
      labels: { app: esle, queue: crawl }
      annotations: { prometheus.io/scrape: 'true', prometheus.io/port: '9464' }
    spec:
      serviceAccountName: esle
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: registry.example.com/esle:cpu
          args: [worker, --queues=crawl, --listen=0.0.0.0:9464, --grace=110]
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
            requests: { cpu: '2', memory: 4Gi }
            limits: { cpu: '4', memory: 8Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: scratch, mountPath: /work }]
      volumes: [{ name: scratch, emptyDir: {} }]
