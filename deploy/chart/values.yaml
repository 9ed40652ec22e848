# Flagger's values are accepted. An empty value leaves the controller's own default.

image:
  # Required, since no image is published: where `make push` put it, such as registry.example.com/team/sluice.
  repository: ""
  # By default the chart's appVersion.
  tag: ""
  # Such as sha256:..., to pin the image.
  digest: ""
  pullPolicy: IfNotPresent
  pullSecret: ""

# The provider of Canaries that name none. Empty means istio.
meshProvider: ""
metricsServer: http://prometheus:9090
logLevel: info
# The one namespace to watch. See also rbac.scope.
namespace: ""
# A label selector: only these Canaries are this controller's.
canarySelector: ""
selectorLabels: ""
includeLabelPrefix: ""
configTracking:
  enabled: true
ingressAnnotationsPrefix: ""
ingressClass: ""
clusterName: ""
noCrossNamespaceRefs: false
# Where webhooks, metric providers and alerts may point. Empty means anywhere.
allowedAddresses: []
threadiness: ""
kubeconfigQPS: ""
kubeconfigBurst: ""
extraArgs: []

# URLs and tokens go into a Secret. A variable in env, such as SLACK_URL, wins over them.
eventWebhook: ""
slack:
  user: flagger
  channel: ""
  url: ""
  token: ""
  proxyUrl: ""
msteams:
  url: ""
  proxyUrl: ""
env: []

admission:
  # The webhook that makes applying manifests again harmless. Empty means on, unless rbac.scope is "namespace".
  enabled:

leaderElection:
  # Always on with more than one replica.
  enabled: true
  # A standby answers the admission webhook too, which matters while one pod is replaced.
  replicaCount: 2
  # The lease's name. By default Flagger's, followed by a hash of canarySelector if that is set.
  id: ""

# A Secret with the kubeconfig of the cluster that holds the routers' custom resources.
controlplane:
  kubeconfig:
    secretName: ""
    key: kubeconfig

crd:
  # Install and upgrade the CRDs with the release. Uninstalling keeps them.
  create: true

rbac:
  create: true
  # "namespace" grants the rights only in the namespace that is watched, but for reading Gateways and the kinds that are in no namespace.
  scope: cluster
  # The roles viewer, approver, operator and emergency, and the admission policies on Canaries. They need the scope "cluster".
  userRoles: true

clusters:
  # A Secret with a kubeconfig whose contexts are the clusters that analysis.after may name.
  secretName: ""
  key: kubeconfig

serviceAccount:
  create: true
  name: ""
  annotations: {}

serviceMonitor:
  enabled: false
  namespace: ""
  labels: {}
  honorLabels: false
podMonitor:
  enabled: false
  namespace: ""
  interval: 15s
  additionalLabels: {}
  honorLabels: false

# Lets the controller query Linkerd's Prometheus.
linkerdAuthPolicy:
  create: false
  namespace: linkerd-viz

podDisruptionBudget:
  enabled: false
  minAvailable: 1

resources:
  requests: {cpu: 10m, memory: 64Mi}
  limits: {cpu: 1000m, memory: 512Mi}

securityContext:
  enabled: true
  context:
    runAsNonRoot: true
    runAsUser: 10001
    readOnlyRootFilesystem: true
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
    seccompProfile: {type: RuntimeDefault}

podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "8080"
  linkerd.io/inject: enabled
  # The API server calls the admission webhook from outside any mesh.
  config.linkerd.io/skip-inbound-ports: "10250"
  traffic.sidecar.istio.io/excludeInboundPorts: "10250"
podLabels: {}
# Of the Deployment.
deploymentLabels: {}
annotations: {}
podPriorityClassName: ""
nodeSelector: {}
tolerations: []
# Rendered as a template. By default replicas prefer different nodes.
affinity: {}
additionalVolumes:
additionalVolumeMounts:
nameOverride: ""
fullnameOverride: ""

# A small Prometheus with no lasting storage, which scrapes annotated pods. It replaces metricsServer.
prometheus:
  install: false
  image: prom/prometheus:v3.16.0
  pullSecret: ""
  retention: 2h
  resources:
    requests: {cpu: 10m, memory: 128Mi}
  securityContext:
    enabled: true
    context:
      runAsNonRoot: true
      runAsUser: 65534
      readOnlyRootFilesystem: true
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
      seccompProfile: {type: RuntimeDefault}
