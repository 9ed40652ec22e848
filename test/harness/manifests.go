package harness

import (
	"fmt"

	"github.com/sluice-dev/sluice/api/v1beta1"
)

const defaultDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: $NAMESPACE}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: web
        image: web:v1
        ports: [{name: http, containerPort: 9898}]
`

// The drain leaves Traefik time to follow on a busy machine.
const defaultCanary = `
apiVersion: flagger.app/v1beta1
kind: Canary
metadata: {name: web, namespace: $NAMESPACE}
spec:
  provider: gatewayapi:v1
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  drainSeconds: 4
  propagationSeconds: 1
  service:
    port: 9898
    hosts: [$HOST]
    gatewayRefs: [{name: public, namespace: gateway}]
  analysis: {interval: 1s, threshold: 3, stepWeight: 25, maxWeight: 50}
`

// UsersService is the application's Service as a user would write it.
const UsersService = `
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{name: http, port: 9898}]
`

// UsersRoute is the application's HTTPRoute as a user would write it.
const UsersRoute = `
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web}
spec:
  parentRefs: [{name: public, namespace: gateway}]
  hostnames: [$HOST]
  rules:
  - backendRefs: [{name: web, port: 9898}]
`

const autoscaler = `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: %d
  maxReplicas: %d
  metrics:
  - type: Resource
    resource: {name: cpu, target: {type: AverageValue, averageValue: 100m}}
`

// Autoscale applies a HorizontalPodAutoscaler that aims at 100m of CPU a pod, and names it in the Canary's manifest.
// Sandbox.Metrics sets the usage that it sees.
func (a *App) Autoscale(minReplicas, maxReplicas int) *App {
	a.t.Helper()
	a.Apply(fmt.Sprintf(autoscaler, minReplicas, maxReplicas))
	a.Canary.Spec.AutoscalerRef = &v1beta1.AutoscalerRef{APIVersion: Autoscalers.APIVersion, Kind: Autoscalers.Kind, Name: "web"}
	return a
}

// BlueGreen makes the Canary's manifest ask for iterations instead of weights.
func (a *App) BlueGreen(iterations int) *App {
	analysis := a.Analysis()
	analysis.Iterations, analysis.StepWeight, analysis.MaxWeight, analysis.StepWeights = iterations, 0, 0, nil
	return a
}

// AB is [App.BlueGreen] for the requests whose header has the value "yes".
func (a *App) AB(iterations int, header string) *App {
	a.Analysis().Match = []v1beta1.Condition{{Headers: map[string]v1beta1.StringMatch{header: {Exact: new("yes")}}}}
	return a.BlueGreen(iterations)
}

// Weights makes the Canary's manifest ask for these steps.
func (a *App) Weights(weights ...int) *App {
	a.BlueGreen(0).Analysis().StepWeights = weights
	return a
}
