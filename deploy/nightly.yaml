# The search calls no API server, so its account has no role and no token.
apiVersion: v1
kind: ServiceAccount
metadata: {name: search, namespace: shakedown}
automountServiceAccountToken: false
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly, namespace: shakedown}
spec:
  schedule: "0 22 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # Kubernetes gives each pod its shard, in JOB_COMPLETION_INDEX.
      completionMode: Indexed
      completions: 4
      parallelism: 4
      # A shard that finds a violation is not run again, and stops no other.
      backoffLimitPerIndex: 0
      activeDeadlineSeconds: 36000
      template:
        spec:
          serviceAccountName: search
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: search
              image: shakedown:nightly
              # The Job's name gives its shards one seed, and each night another.
              command:
                - sh
                - -c
                - |
                  seed=$(echo "$JOB_NAME" | cksum | cut -d ' ' -f 1)
                  exec runner check --budget 8h --seed "$seed" --out "/reports/$JOB_NAME/$JOB_COMPLETION_INDEX"
              env:
                - {name: SHAKEDOWN_SHARDS, value: "4"} # the same as completions
                - name: JOB_NAME
                  valueFrom:
                    fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-name']"}
              resources:
                requests: {cpu: "2", memory: 4Gi}
                limits: {cpu: "2", memory: 4Gi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: reports, mountPath: /reports}
          volumes:
            - name: reports
              persistentVolumeClaim: {claimName: reports}
