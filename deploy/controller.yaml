apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice
  namespace: sluice-system
  labels: &labels
    app.kubernetes.io/name: sluice
    app.kubernetes.io/instance: sluice
spec:
  # The standby answers the admission webhook too, which matters while one pod is replaced.
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      serviceAccountName: sluice
      containers:
        - name: sluice
          # No image is published. This name cannot be pulled, so replace it.
          image: registry.invalid/sluice
          imagePullPolicy: IfNotPresent
          args:
            - controller
            - -admission-webhook=sluice
            - -enable-leader-election=true
            - -leader-election-namespace=$(POD_NAMESPACE)
            - -log-level=info
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          ports:
            - {name: http, containerPort: 8080}
            - {name: admission, containerPort: 10250}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          # The API server goes on calling the webhook of a deleted pod until it has seen the endpoint go.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {cpu: 1000m, memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: *labels
