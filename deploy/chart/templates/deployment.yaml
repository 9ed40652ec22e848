{{- $v := .Values }}
{{- $secrets := include "sluice.secrets" . }}
{{- $volumes := $v.additionalVolumes | default list }}
{{- $mounts := $v.additionalVolumeMounts | default list }}
{{- with $v.controlplane.kubeconfig.secretName }}
{{- $volumes = append $volumes (dict "name" "controlplane" "secret" (dict "secretName" .)) }}
{{- $mounts = append $mounts (dict "name" "controlplane" "mountPath" "/etc/controlplane" "readOnly" true) }}
{{- end }}
{{- with $v.clusters.secretName }}
{{- $volumes = append $volumes (dict "name" "clusters" "secret" (dict "secretName" .)) }}
{{- $mounts = append $mounts (dict "name" "clusters" "mountPath" "/etc/clusters" "readOnly" true) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "sluice.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluice.labelsWith" (list . $v.deploymentLabels) | nindent 4 }}
  {{- with $v.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  replicas: {{ $v.leaderElection.replicaCount }}
  {{- if include "sluice.elects" . }}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  {{- else }}
  strategy:
    type: Recreate
  {{- end }}
  selector:
    matchLabels: {{- include "sluice.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "sluice.labelsWith" (list . $v.podLabels) | nindent 8 }}
      annotations:
        {{- range $key, $value := $v.podAnnotations }}
        {{ quote $key }}: {{ quote $value }}
        {{- end }}
        {{- with $secrets }}
        sluice.dev/notifications-checksum: {{ sha256sum . | quote }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "sluice.serviceAccount" . }}
      {{- with $v.image.pullSecret }}
      imagePullSecrets: [{name: {{ quote . }}}]
      {{- end }}
      {{- with $v.podPriorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      containers:
        - name: sluice
          image: {{ include "sluice.image" . | quote }}
          imagePullPolicy: {{ $v.image.pullPolicy }}
          args: {{- include "sluice.args" . | nindent 12 }}
          {{- if $secrets }}
          envFrom:
            - secretRef: {name: {{ include "sluice.fullname" . }}-notifications}
          {{- end }}
          {{- with $v.env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: http, containerPort: 8080}
            - {name: admission, containerPort: 10250}
          # The first lists of a large cluster take a while.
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
          resources: {{- toYaml $v.resources | nindent 12 }}
          {{- if $v.securityContext.enabled }}
          securityContext: {{- toYaml $v.securityContext.context | nindent 12 }}
          {{- end }}
          {{- with $mounts }}
          volumeMounts: {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with $volumes }}
      volumes: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $v.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $v.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if $v.affinity }}
      {{- /* Values written for Flagger's chart may call its helpers. */}}
      affinity: {{- tpl (toYaml $v.affinity | replace "\"flagger." "\"sluice.") . | nindent 8 }}
      {{- else }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- include "sluice.selector" . | nindent 20 }}
      {{- end }}
{{- if $v.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "sluice.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
spec:
  minAvailable: {{ $v.podDisruptionBudget.minAvailable }}
  selector:
    matchLabels: {{- include "sluice.selector" . | nindent 6 }}
{{- end }}
