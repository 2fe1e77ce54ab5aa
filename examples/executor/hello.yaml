apiVersion: v1
kind: Namespace
metadata:
  name: hello
  labels:
    shakedown.dev/functions: "true"
---
# The image must listen on port 8888, and answer POST /v2/specialize with 2xx.
# Put in one of your own.
apiVersion: v1
kind: ConfigMap
metadata:
  name: runtime
  namespace: hello
  labels:
    shakedown.dev/kind: environment
data:
  spec: '{"image": "my-runtime:1", "poolsize": 1}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: hello
  namespace: hello
  labels:
    shakedown.dev/kind: function
data:
  spec: '{"environment": {"name": "runtime"}, "source": "hello", "concurrency": 4}'
