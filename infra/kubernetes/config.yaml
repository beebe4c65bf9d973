# Point these at your Temporal and your bucket. Credentials (TEMPORAL_API_KEY, AWS_ACCESS_KEY_ID,
# ESLE_SECRET_…) go in an optional Secret that is also named esle.
apiVersion: v1
kind: ConfigMap
metadata:
  name: esle
data:
  TEMPORAL_ADDRESS: temporal-frontend.temporal:7233
  TEMPORAL_NAMESPACE: default
  ESLE_STORE: s3://your-bucket/esle
  AWS_REGION: us-east-1
---
# Bind your cloud's role to this account, and the workers need no AWS keys.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: esle
automountServiceAccountToken: false
