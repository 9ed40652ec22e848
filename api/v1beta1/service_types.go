package v1beta1

import "k8s.io/apimachinery/pkg/util/intstr"

// Service shapes the Services and the routes that Sluice makes.
type Service struct {
	// Name is the base name of Services and routes. The default is the target's name.
	Name string `json:"name,omitempty"`
	// Port is the Services' port.
	// +kubebuilder:validation:Type=number
	Port int `json:"port"`
	// PortName is the name of the main port. The default is http.
	PortName string `json:"portName,omitempty"`
	// TargetPort is the container's port, by number or name. The default is port.
	// +optional
	TargetPort intstr.IntOrString `json:"targetPort,omitzero"`
	// AppProtocol is set on the main port. With istio, tcp selects TCP routing.
	AppProtocol string `json:"appProtocol,omitempty"`
	// TrafficDistribution is copied to the Services.
	// +kubebuilder:validation:Enum=PreferClose;PreferSameZone;PreferSameNode
	TrafficDistribution string `json:"trafficDistribution,omitempty"`
	// PortDiscovery exposes the other container ports too.
	PortDiscovery bool `json:"portDiscovery,omitempty"`
	// Headless makes the Services without a cluster IP.
	Headless bool `json:"headless,omitempty"`

	// RouteKind is the kind of Gateway API route. The default is HTTPRoute.
	// +kubebuilder:validation:Enum=HTTPRoute;GRPCRoute
	RouteKind string `json:"routeKind,omitempty"`
	// Timeout limits a whole request.
	Timeout string `json:"timeout,omitempty"`
	// BackendTimeout limits one attempt at a backend.
	BackendTimeout string `json:"backendTimeout,omitempty"`
	// Hosts are the route's host names.
	Hosts []string `json:"hosts,omitempty"`
	// Gateways are Istio gateways. The default is mesh.
	Gateways []string `json:"gateways,omitempty"`
	// GatewayRefs are the parents of a Gateway API route.
	// +kubebuilder:validation:MaxItems=32
	GatewayRefs []ParentRef `json:"gatewayRefs,omitempty"`
	// Delegation makes a delegate VirtualService, with no hosts and gateways.
	Delegation bool `json:"delegation,omitempty"`
	// Match says which requests belong to the application. One entry must hold.
	Match []RequestMatch `json:"match,omitempty"`
	// Rewrite changes a request's path and host.
	Rewrite *Rewrite `json:"rewrite,omitempty"`
	// Retries is the retry policy.
	Retries *Retries `json:"retries,omitempty"`
	// Headers edits the headers of requests and replies.
	Headers *Headers `json:"headers,omitempty"`
	// Mirror lists permanent mirrors. It is unrelated to analysis.mirror.
	Mirror []Mirror `json:"mirror,omitempty"`
	// CorsPolicy is the policy for cross-origin requests.
	CorsPolicy *CorsPolicy `json:"corsPolicy,omitempty"`
	// TrafficPolicy goes on Istio's DestinationRules.
	TrafficPolicy *TrafficPolicy `json:"trafficPolicy,omitempty"`
	// MeshName is ignored. It was for App Mesh.
	MeshName string `json:"meshName,omitempty"`
	// Backends is ignored. It was for App Mesh.
	Backends []string `json:"backends,omitempty"`

	// Apex is metadata for the application's Service and its route.
	Apex *Metadata `json:"apex,omitempty"`
	// Primary is metadata for the primary's Service.
	Primary *Metadata `json:"primary,omitempty"`
	// Canary is metadata for the canary's Service.
	Canary *Metadata `json:"canary,omitempty"`
	// UnmanagedMetadata lists keys whose live values on the Services are kept, even where this spec sets them.
	UnmanagedMetadata *MetadataKeys `json:"unmanagedMetadata,omitempty"`
}

// Metadata is labels and annotations.
type Metadata struct {
	// Labels are added to the object.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are added to the object.
	Annotations map[string]string `json:"annotations,omitempty"`
}

// MetadataKeys lists keys of labels and annotations.
type MetadataKeys struct {
	// Labels are keys of labels.
	Labels []string `json:"labels,omitempty"`
	// Annotations are keys of annotations.
	Annotations []string `json:"annotations,omitempty"`
}

// ParentRef is the parent of a Gateway API route.
type ParentRef struct {
	// Group is the parent's API group.
	// +kubebuilder:default=gateway.networking.k8s.io
	Group *string `json:"group,omitempty"`
	// Kind is the parent's kind.
	// +kubebuilder:default=Gateway
	Kind string `json:"kind,omitempty"`
	// Name is the parent's name.
	Name string `json:"name"`
	// Namespace is the parent's namespace. The default is the Canary's.
	Namespace string `json:"namespace,omitempty"`
	// SectionName picks one of the parent's listeners by name.
	SectionName string `json:"sectionName,omitempty"`
	// Port picks the parent's listeners by port.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`
}

// StringMatch tests a string in one way.
type StringMatch struct {
	// Exact is the whole string.
	Exact *string `json:"exact,omitempty"`
	// Prefix is how the string starts.
	Prefix *string `json:"prefix,omitempty"`
	// Suffix is how the string ends.
	Suffix *string `json:"suffix,omitempty"`
	// Regex is an RE2 expression.
	Regex *string `json:"regex,omitempty"`
}

// RequestMatch holds for a request when all of its fields do.
type RequestMatch struct {
	// Name is a label for this entry.
	Name string `json:"name,omitempty"`
	// URI tests the path.
	URI *StringMatch `json:"uri,omitempty"`
	// Scheme tests the scheme, such as https.
	Scheme *StringMatch `json:"scheme,omitempty"`
	// Method tests the HTTP method.
	Method *StringMatch `json:"method,omitempty"`
	// Authority tests the host.
	Authority *StringMatch `json:"authority,omitempty"`
	// Headers must each match, by name.
	Headers map[string]StringMatch `json:"headers,omitempty"`
	// QueryParams must each match, by name.
	QueryParams map[string]StringMatch `json:"queryParams,omitempty"`
	// WithoutHeaders must not match.
	WithoutHeaders map[string]StringMatch `json:"withoutHeaders,omitempty"`
	// Port is the port that the request was sent to.
	Port int `json:"port,omitempty"`
	// IgnoreURICase tests the path without regard to case.
	IgnoreURICase bool `json:"ignoreUriCase,omitempty"`
	// SourceLabels are labels of the calling pod.
	SourceLabels map[string]string `json:"sourceLabels,omitempty"`
	// SourceNamespace is the namespace of the calling pod.
	SourceNamespace string `json:"sourceNamespace,omitempty"`
	// Gateways are the Istio gateways at which this entry applies.
	Gateways []string `json:"gateways,omitempty"`
}

// Rewrite changes a request's path and host.
type Rewrite struct {
	// URI is the new path, or its new prefix.
	URI string `json:"uri,omitempty"`
	// Authority is the new host.
	Authority string `json:"authority,omitempty"`
	// Type is ReplacePrefixMatch or, by default, ReplaceFullPath. It is for Gateway API.
	Type string `json:"type,omitempty"`
}

// Retries is a retry policy.
type Retries struct {
	// Attempts is the number of retries.
	Attempts *int32 `json:"attempts,omitempty"`
	// PerTryTimeout limits each attempt.
	PerTryTimeout string `json:"perTryTimeout,omitempty"`
	// RetryOn lists the causes to retry on, separated by commas.
	RetryOn string `json:"retryOn,omitempty"`
}

// Headers edits the headers of requests and replies.
type Headers struct {
	// Request edits the headers that are sent to the application.
	Request *HeaderEdits `json:"request,omitempty"`
	// Response edits the headers that are sent to the client.
	Response *HeaderEdits `json:"response,omitempty"`
}

// HeaderEdits adds, sets and removes headers.
type HeaderEdits struct {
	// Add appends values, by name.
	Add map[string]string `json:"add,omitempty"`
	// Set replaces values, by name.
	Set map[string]string `json:"set,omitempty"`
	// Remove lists the headers to drop.
	Remove []string `json:"remove,omitempty"`
}

// Mirror sends a copy of each request to a backend.
type Mirror struct {
	// BackendRef is where the copies go.
	BackendRef *BackendRef `json:"backendRef,omitempty"`
}

// BackendRef is a Gateway API backend.
type BackendRef struct {
	// Group is the backend's API group.
	// +kubebuilder:default=""
	Group string `json:"group,omitempty"`
	// Kind is the backend's kind.
	// +kubebuilder:default=Service
	Kind string `json:"kind,omitempty"`
	// Name is the backend's name.
	Name string `json:"name"`
	// Namespace is the backend's namespace. The default is the Canary's.
	Namespace string `json:"namespace,omitempty"`
	// Port is the backend's port.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`
}

// CorsPolicy is the policy for cross-origin requests.
type CorsPolicy struct {
	// AllowOrigin lists the allowed origins.
	AllowOrigin []string `json:"allowOrigin,omitempty"`
	// AllowOrigins lists tests for the allowed origins.
	AllowOrigins []StringMatch `json:"allowOrigins,omitempty"`
	// AllowMethods lists the allowed methods.
	AllowMethods []string `json:"allowMethods,omitempty"`
	// AllowHeaders lists the allowed request headers.
	AllowHeaders []string `json:"allowHeaders,omitempty"`
	// ExposeHeaders lists the reply's headers that scripts may read.
	ExposeHeaders []string `json:"exposeHeaders,omitempty"`
	// AllowCredentials allows requests with cookies or authorization.
	AllowCredentials *bool `json:"allowCredentials,omitempty"`
	// MaxAge is a duration, such as 24h.
	MaxAge string `json:"maxAge,omitempty"`
}
