# A nightly experiment that kills pods in the namespace staging. It is suspended
# until you have made the experiment and the Role your own.
apiVersion: v1
kind: ServiceAccount
metadata: {name: chaos, namespace: shakedown}
---
# Just what this experiment needs. docs/cluster.md has the verbs of other faults.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: shakedown-chaos, namespace: staging}
rules:
  - {apiGroups: [""], resources: [namespaces], resourceNames: [staging], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [list, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: shakedown-chaos, namespace: staging}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: shakedown-chaos}
subjects:
  - {kind: ServiceAccount, name: chaos, namespace: shakedown}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: chaos, namespace: shakedown}
data:
  experiment.yaml: |
    version: 1
    name: web-survives
    namespaces: [staging]
    workload:
      url: http://web.staging.svc/
    faults:
      - {name: kills, duration: 30s, podKill: {selector: app=web}}
    invariants:
      successRate: {min: 99%}
    abort: {consecutiveFailures: 20}
  # The command never assumes the cluster that it runs in, so this names it.
  kubeconfig: |
    apiVersion: v1
    kind: Config
    clusters:
      - name: here
        cluster:
          server: https://kubernetes.default.svc
          certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
    users:
      - name: chaos
        user: {tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token}
    contexts:
      - name: here
        context: {cluster: here, user: chaos}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: chaos, namespace: shakedown}
spec:
  suspend: true
  schedule: "0 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 3600
      template:
        spec:
          serviceAccountName: chaos
          restartPolicy: Never
          terminationGracePeriodSeconds: 150 # longer than --cleanup-timeout
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: chaos
              image: shakedown:nightly
              args: [chaos, /config/experiment.yaml, --kubeconfig=/config/kubeconfig, --context=here, "--out=/reports/$(JOB_NAME)"]
              env:
                - name: JOB_NAME
                  valueFrom:
                    fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-name']"}
              resources:
                requests: {cpu: 250m, memory: 256Mi}
                limits: {memory: 256Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: config, mountPath: /config, readOnly: true}
                - {name: reports, mountPath: /reports}
          volumes:
            - name: config
              configMap: {name: chaos}
            - name: reports
              persistentVolumeClaim: {claimName: reports}
