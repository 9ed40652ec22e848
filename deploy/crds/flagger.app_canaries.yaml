---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: canaries.flagger.app
spec:
  group: flagger.app
  names:
    categories:
    - all
    kind: Canary
    listKind: CanaryList
    plural: canaries
    singular: canary
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Status
      type: string
    - jsonPath: .status.canaryWeight
      name: Weight
      type: string
    - jsonPath: .spec.suspend
      name: Suspended
      priority: 1
      type: boolean
    - jsonPath: .status.failedChecks
      name: FailedChecks
      priority: 1
      type: string
    - jsonPath: .spec.analysis.interval
      name: Interval
      priority: 1
      type: string
    - jsonPath: .spec.analysis.mirror
      name: Mirror
      priority: 1
      type: boolean
    - jsonPath: .spec.analysis.stepWeight
      name: StepWeight
      priority: 1
      type: string
    - jsonPath: .spec.analysis.stepWeights
      name: StepWeights
      priority: 1
      type: string
    - jsonPath: .spec.analysis.maxWeight
      name: MaxWeight
      priority: 1
      type: string
    - jsonPath: .status.lastTransitionTime
      name: LastTransitionTime
      type: string
    - jsonPath: .status.release.revision.image
      name: Image
      priority: 1
      type: string
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Canary releases each new revision of a workload step by step.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: CanarySpec says what to release, through which router, and
              how to judge it.
            properties:
              analysis:
                description: Analysis sets the steps of a release and its checks.
                properties:
                  after:
                    description: After holds a release until other Canaries have promoted
                      the same images.
                    items:
                      description: Wave is a Canary that must have promoted a release
                        before this one starts it.
                      properties:
                        cluster:
                          description: Cluster is a context in the controller's -clusters
                            file. The default is this cluster.
                          type: string
                        name:
                          description: Name is the earlier Canary's name.
                          type: string
                        namespace:
                          description: Namespace is the earlier Canary's namespace.
                            The default is this one's.
                          type: string
                        soak:
                          description: Soak is how long the earlier Canary must have
                            kept the release.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  alerts:
                    description: Alerts go to chat services. With none, the controller's
                      own notifiers are used.
                    items:
                      description: Alert sends news of a release to an AlertProvider.
                      properties:
                        name:
                          description: Name names this entry in events.
                          type: string
                        providerRef:
                          description: ProviderRef names the AlertProvider.
                          properties:
                            name:
                              description: Name is the object's name.
                              type: string
                            namespace:
                              description: Namespace is the object's namespace. The
                                default is the Canary's.
                              type: string
                          required:
                          - name
                          type: object
                        severity:
                          description: Severity is the lowest one delivered. The default
                            is info.
                          enum:
                          - ""
                          - info
                          - warn
                          - error
                          type: string
                      required:
                      - name
                      - providerRef
                      type: object
                    type: array
                  approval:
                    description: Approval holds the release before its promotion until
                      someone runs sluice approve. A blue/green release has moved
                      no traffic by then.
                    type: boolean
                  approvalDeadline:
                    description: ApprovalDeadline rolls the release back if the approval
                      of the promotion does not come within this time. By default
                      it waits for ever.
                    type: string
                  baseline:
                    description: Baseline runs fresh pods of the promoted revision,
                      with the canary's size and share. The comparison takes them
                      in place of the primary's.
                    type: object
                  canaryHeader:
                    description: CanaryHeader is a header that always reaches the
                      canary while it is analysed, whatever its weight.
                    properties:
                      name:
                        description: Name is the header's name.
                        minLength: 1
                        type: string
                      value:
                        description: Value is the value that it must have.
                        minLength: 1
                        type: string
                    required:
                    - name
                    - value
                    type: object
                  canaryReadyThreshold:
                    description: CanaryReadyThreshold is the percentage of the canary's
                      pods that must be available. The default is 100.
                    type: number
                  compare:
                    description: Compare judges the canary against the primary. The
                      two built-in metrics then hold a step instead of counting failed
                      checks.
                    properties:
                      alpha:
                        description: Alpha bounds the chance that the test finds a
                          healthy canary worse. The default is 0.01.
                        type: number
                      beta:
                        description: Beta bounds the chance that a canary worse by
                          the margin is called proven. The default is 0.05.
                        type: number
                      errors:
                        description: Errors compares the shares of requests that fail.
                        properties:
                          disabled:
                            description: Disabled leaves errors out of the comparison.
                            type: boolean
                          failed:
                            description: Failed selects the counters of one side's
                              failed requests.
                            type: string
                          podLabel:
                            description: PodLabel is the label that names the pod.
                              The default is pod or kubernetes_pod_name.
                            type: string
                          requests:
                            description: Requests selects the counters of all requests
                              of one side. It is a template, in which {{ side }} is
                              canary or primary.
                            type: string
                        type: object
                      latency:
                        description: Latency compares the shares of requests that
                          are slow.
                        properties:
                          buckets:
                            description: Buckets selects the _bucket series of a histogram
                              of one side. It is a template, in which {{ side }} is
                              canary or primary.
                            type: string
                          disabled:
                            description: Disabled leaves latency out of the comparison.
                            type: boolean
                          podLabel:
                            description: PodLabel is the label that names the pod.
                              The default is pod or kubernetes_pod_name.
                            type: string
                          slowAbove:
                            description: SlowAbove is the duration above which a request
                              is slow. The default is the maximum of request-duration,
                              or else 500ms.
                            type: string
                          unit:
                            description: Unit is the unit of the histogram's bounds.
                              The default is s.
                            enum:
                            - s
                            - ms
                            type: string
                        type: object
                      margin:
                        description: Margin is the difference, in percentage points,
                          that a proof rules out. The default is 0.25.
                        type: number
                      minDwell:
                        description: MinDwell is the least time at a step, which a
                          proof shortens to this. The default is 30s. A step's own
                          duration is never shortened.
                        type: string
                      onNoData:
                        description: 'OnNoData says what a step without requests to
                          the canary means: wait (the default), fail or pass.'
                        enum:
                        - fail
                        - wait
                        - pass
                        type: string
                      slice:
                        description: Slice is how often the counts are looked at.
                          The default is 10s, or the interval if that is shorter.
                        type: string
                      strict:
                        description: Strict waits at the last step for a proof, until
                          the comparison's deadline.
                        type: boolean
                      tolerance:
                        description: Tolerance is by how many percentage points the
                          canary may be worse without counting as worse. The default
                          is 0.1.
                        type: number
                    type: object
                  group:
                    description: Group releases this Canary together with others of
                      its namespace.
                    properties:
                      members:
                        description: Members names the Canaries of the group, this
                          one too. The list is the same on every member.
                        items:
                          type: string
                        type: array
                      name:
                        description: Name is the same on every member.
                        type: string
                      within:
                        description: Within is how long the first new revision waits
                          for those of the other members. The default is 30s.
                        type: string
                    required:
                    - members
                    - name
                    type: object
                  interval:
                    description: Interval is the length of a step, from 1s. The default
                      is 1m.
                    type: string
                  iterations:
                    description: Iterations is the number of steps of an A/B or blue/green
                      release.
                    type: number
                  match:
                    description: Match limits the canary to requests for which one
                      entry holds.
                    items:
                      description: Condition holds for a request when all of its fields
                        do.
                      properties:
                        headers:
                          additionalProperties:
                            description: StringMatch tests a string in one way.
                            properties:
                              exact:
                                description: Exact is the whole string.
                                type: string
                              prefix:
                                description: Prefix is how the string starts.
                                type: string
                              regex:
                                description: Regex is an RE2 expression.
                                type: string
                              suffix:
                                description: Suffix is how the string ends.
                                type: string
                            type: object
                          description: Headers must each match, by name.
                          type: object
                        queryParams:
                          additionalProperties:
                            description: StringMatch tests a string in one way.
                            properties:
                              exact:
                                description: Exact is the whole string.
                                type: string
                              prefix:
                                description: Prefix is how the string starts.
                                type: string
                              regex:
                                description: Regex is an RE2 expression.
                                type: string
                              suffix:
                                description: Suffix is how the string ends.
                                type: string
                            type: object
                          description: QueryParams must each match, by name.
                          type: object
                        sourceLabels:
                          additionalProperties:
                            type: string
                          description: SourceLabels are labels of the calling pod.
                          type: object
                      type: object
                    type: array
                  maxWeight:
                    description: MaxWeight is the weight of the last step. The default
                      is 100.
                    type: number
                  metrics:
                    description: Metrics are checked at the end of each step.
                    items:
                      description: Metric is a number that must stay within limits.
                      properties:
                        failureLimit:
                          description: FailureLimit is the number of this metric's
                            failures that rolls the release back. They then do not
                            count towards threshold.
                          type: integer
                        interval:
                          description: Interval is the query's window. The default
                            is 1m.
                          type: string
                        minRequests:
                          description: MinRequests is how many requests the canary
                            must have had in the window. With fewer the step waits,
                            or does as onNoData says.
                          type: integer
                        name:
                          description: Name is request-success-rate (percent), request-duration
                            (milliseconds), or a name of your own.
                          type: string
                        onError:
                          description: 'OnError says what a provider''s error or rate
                            limit means: fail (the default), wait or pass.'
                          enum:
                          - fail
                          - wait
                          - pass
                          type: string
                        onNoData:
                          description: 'OnNoData says what an answer without a value
                            means: fail (the default), wait or pass.'
                          enum:
                          - fail
                          - wait
                          - pass
                          type: string
                        query:
                          description: Query is a PromQL template, sent to the Canary's
                            metrics server.
                          type: string
                        reportOnly:
                          description: ReportOnly shows the metric in status, and
                            lets it neither hold nor fail a release.
                          type: boolean
                        templateRef:
                          description: TemplateRef names a MetricTemplate.
                          properties:
                            name:
                              description: Name is the object's name.
                              type: string
                            namespace:
                              description: Namespace is the object's namespace. The
                                default is the Canary's.
                              type: string
                          required:
                          - name
                          type: object
                        templateVariables:
                          additionalProperties:
                            type: string
                          description: TemplateVariables reach the query as {{ variables.KEY
                            }}.
                          type: object
                        threshold:
                          description: 'Threshold is used without thresholdRange:
                            a minimum for request-success-rate, otherwise a maximum.'
                          type: number
                        thresholdRange:
                          description: ThresholdRange is the accepted range, both
                            ends included.
                          properties:
                            max:
                              description: Max is the highest value that passes.
                              type: number
                            min:
                              description: Min is the lowest value that passes.
                              type: number
                          type: object
                        warmUp:
                          description: WarmUp is the time after the canary's first
                            traffic in which this metric holds the step instead of
                            failing.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  mirror:
                    description: Mirror sends the canary copies of requests before
                      it gets real ones.
                    type: boolean
                  mirrorWeight:
                    description: MirrorWeight is the percentage of requests to copy.
                      The default is all.
                    type: number
                  primaryReadyThreshold:
                    description: PrimaryReadyThreshold is the percentage of the primary's
                      pods that must be available. The default is 100.
                    type: number
                  queue:
                    description: Queue limits how many releases of this namespace
                      run at once.
                    properties:
                      limit:
                        description: Limit is the number of releases that may run
                          at once. The default is 1.
                        type: integer
                      name:
                        description: Name tells the queues of a namespace apart. It
                          may be left out.
                        type: string
                    type: object
                  sessionAffinity:
                    description: SessionAffinity keeps a client on the side that first
                      served it.
                    properties:
                      cookieName:
                        description: CookieName is the cookie of the canary's clients.
                        type: string
                      domain:
                        description: Domain is the cookies' Domain attribute.
                        type: string
                      httpOnly:
                        description: HTTPOnly hides the cookies from scripts.
                        type: boolean
                      maxAge:
                        default: 86400
                        description: MaxAge is the life of the cookies, in seconds.
                        type: number
                      partitioned:
                        description: Partitioned sets the cookies' Partitioned attribute.
                        type: boolean
                      path:
                        description: Path is the cookies' Path attribute.
                        type: string
                      primaryCookieName:
                        description: PrimaryCookieName is the cookie of the primary's
                          clients. It defaults to cookieName with the suffix -primary.
                        type: string
                      sameSite:
                        description: SameSite is the cookies' SameSite attribute.
                        enum:
                        - Strict
                        - Lax
                        - None
                        type: string
                      secure:
                        description: Secure limits the cookies to HTTPS.
                        type: boolean
                    required:
                    - cookieName
                    type: object
                  stepWeight:
                    description: StepWeight is the percentage of traffic that each
                      step adds.
                    type: number
                  stepWeightPromotion:
                    description: StepWeightPromotion is the percentage that returns
                      to the promoted primary each interval. By default all returns
                      at once.
                    type: number
                  stepWeights:
                    description: StepWeights lists the weight of each step, in rising
                      order.
                    items:
                      type: number
                    type: array
                  steps:
                    description: 'Steps plans each step: its weight or match, its
                      duration, and whether it needs an approval.'
                    items:
                      description: Step is one step of a planned release. It has a
                        weight, a match, or only replicas.
                      properties:
                        approval:
                          description: Approval holds the release at the end of this
                            step until someone runs sluice approve. Checks go on.
                          type: boolean
                        approvalDeadline:
                          description: ApprovalDeadline rolls the release back if
                            no approval comes within this time. By default it waits
                            for ever.
                          type: string
                        checks:
                          description: Checks names metrics and rollout hooks. One
                            that any step names runs only at the steps that do, and
                            all others at every step.
                          items:
                            type: string
                          type: array
                        duration:
                          description: Duration is the length of the step. It is checked
                            each interval, and at its end. The default is one interval.
                          type: string
                        match:
                          description: Match sends the canary the requests for which
                            one entry holds, and no others.
                          items:
                            description: Condition holds for a request when all of
                              its fields do.
                            properties:
                              headers:
                                additionalProperties:
                                  description: StringMatch tests a string in one way.
                                  properties:
                                    exact:
                                      description: Exact is the whole string.
                                      type: string
                                    prefix:
                                      description: Prefix is how the string starts.
                                      type: string
                                    regex:
                                      description: Regex is an RE2 expression.
                                      type: string
                                    suffix:
                                      description: Suffix is how the string ends.
                                      type: string
                                  type: object
                                description: Headers must each match, by name.
                                type: object
                              queryParams:
                                additionalProperties:
                                  description: StringMatch tests a string in one way.
                                  properties:
                                    exact:
                                      description: Exact is the whole string.
                                      type: string
                                    prefix:
                                      description: Prefix is how the string starts.
                                      type: string
                                    regex:
                                      description: Regex is an RE2 expression.
                                      type: string
                                    suffix:
                                      description: Suffix is how the string ends.
                                      type: string
                                  type: object
                                description: QueryParams must each match, by name.
                                type: object
                              sourceLabels:
                                additionalProperties:
                                  type: string
                                description: SourceLabels are labels of the calling
                                  pod.
                                type: object
                            type: object
                          type: array
                        name:
                          description: Name is shown in status, and names the step's
                            approval. The default is step-N, counted from 1.
                          type: string
                        replicas:
                          description: Replicas is the least number of the canary's
                            pods at this step. With no weight or match, they get no
                            traffic.
                          type: integer
                        weight:
                          description: Weight is the canary's percentage of all requests.
                          type: integer
                      type: object
                    type: array
                  threshold:
                    description: Threshold is the number of failed checks, over the
                      whole release, that rolls it back. The default is 1.
                    type: number
                  watch:
                    description: Watch goes on checking the metrics after a promotion,
                      and undoes it on a breach.
                    properties:
                      duration:
                        description: Duration is how long the watch lasts.
                        type: string
                      threshold:
                        description: Threshold is the number of checks with a breach
                          that returns the primary to the revision before. The default
                          is 1.
                        type: integer
                    required:
                    - duration
                    type: object
                  webhooks:
                    description: Webhooks are gates, checks and notifications.
                    items:
                      description: Webhook is an HTTP endpoint or a Job that takes
                        part in a release.
                      properties:
                        condition:
                          description: Condition is a CEL expression that must be
                            true of the reply. It sees the JSON as body, and the code
                            as status.
                          type: string
                        deadline:
                          description: Deadline rolls the release back if this gate
                            stays closed for so long. By default a gate waits for
                            ever.
                          type: string
                        disableTLS:
                          description: DisableTLS skips the check of the server's
                            certificate.
                          type: boolean
                        job:
                          description: Job runs in place of a request. The hook passes
                            if the Job completes.
                          properties:
                            cronJob:
                              description: CronJob names a suspended CronJob in the
                                Canary's namespace, whose template the Job is made
                                from.
                              minLength: 1
                              type: string
                          required:
                          - cronJob
                          type: object
                        metadata:
                          additionalProperties:
                            type: string
                          description: Metadata is sent as it is.
                          type: object
                        method:
                          description: Method is POST, the default, or GET, which
                            sends no body.
                          enum:
                          - GET
                          - POST
                          type: string
                        muteAlert:
                          description: MuteAlert silences the alert that says this
                            gate is closed.
                          type: boolean
                        name:
                          description: Name names the hook in status and events, and
                            for sluice approve.
                          type: string
                        retries:
                          description: Retries is the number of further attempts.
                          type: number
                        timeout:
                          description: Timeout limits each attempt. The default is
                            10s, and for a Job 10m.
                          type: string
                        type:
                          description: Type says when it is called. The default is
                            rollout.
                          enum:
                          - ""
                          - confirm-rollout
                          - pre-rollout
                          - rollout
                          - confirm-traffic-increase
                          - confirm-promotion
                          - post-rollout
                          - rollback
                          - event
                          type: string
                        url:
                          description: URL receives the request.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  windows:
                    description: Windows are the times in which a release may start
                      or advance. With none it always may. A rollback never waits
                      for one.
                    items:
                      description: Window is a time of the week in which a release
                        may start or advance.
                      properties:
                        days:
                          description: Days are the days on which it opens, such as
                            Mon or Monday. The default is every day.
                          items:
                            type: string
                          type: array
                        end:
                          description: End is the time of day at which it closes.
                            One before start is on the next day. The default is 24:00.
                          type: string
                        start:
                          description: Start is the time of day at which it opens,
                            as HH:MM. The default is 00:00.
                          type: string
                        timeZone:
                          description: TimeZone is an IANA name, such as Europe/Berlin.
                            The default is UTC.
                          type: string
                      type: object
                    type: array
                type: object
              autoscalerRef:
                description: AutoscalerRef is the target's autoscaler. The primary
                  gets a copy.
                properties:
                  apiVersion:
                    description: 'APIVersion is ignored: the autoscaler is found by
                      kind and name.'
                    type: string
                  kind:
                    description: Kind is the autoscaler's kind.
                    enum:
                    - HorizontalPodAutoscaler
                    - ScaledObject
                    type: string
                  name:
                    description: Name is the autoscaler's name.
                    type: string
                  primaryScalerQueries:
                    additionalProperties:
                      type: string
                    description: PrimaryScalerQueries gives the primary's query for
                      each named KEDA trigger.
                    type: object
                  primaryScalerReplicas:
                    description: PrimaryScalerReplicas overrides the bounds of the
                      primary's autoscaler.
                    properties:
                      maxReplicas:
                        description: MaxReplicas is the primary's greatest size.
                        minimum: 1
                        type: integer
                      minReplicas:
                        description: MinReplicas is the primary's least size. Only
                          a ScaledObject can have 0.
                        minimum: 0
                        type: integer
                    type: object
                required:
                - kind
                - name
                type: object
              canaryAnalysis:
                description: CanaryAnalysis is the retired name of analysis. It is
                  refused.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              drainSeconds:
                description: |-
                  DrainSeconds is how long pods stay after their traffic left. The default is one interval, at most 30,
                  and at least propagationSeconds.
                minimum: 0
                type: integer
              historyLimit:
                description: HistoryLimit is how many promoted releases history keeps,
                  with their snapshots and config copies, and how many others. The
                  default is 10.
                minimum: 1
                type: integer
              ingressRef:
                description: IngressRef is the application's Ingress, for alb, nginx
                  and skipper.
                properties:
                  apiVersion:
                    description: 'APIVersion is ignored: the Ingress is found by name.'
                    type: string
                  kind:
                    description: Kind is the object's kind.
                    enum:
                    - Ingress
                    type: string
                  name:
                    description: Name is the Ingress's name.
                    type: string
                required:
                - kind
                - name
                type: object
              metricsProvider:
                description: MetricsProvider names a MetricTemplate in this namespace
                  whose provider, with its Secret and headers, takes the place of
                  metricsServer.
                type: string
              metricsServer:
                description: MetricsServer is the Prometheus for built-in metrics
                  and inline queries. The default is the controller's -metrics-server.
                type: string
              podLabels:
                description: PodLabels are put on each side's running pods, and changed
                  with no restart when a pod changes sides.
                properties:
                  baseline:
                    additionalProperties:
                      type: string
                    description: Baseline are for the pods of analysis.baseline.
                    type: object
                  canary:
                    additionalProperties:
                      type: string
                    description: Canary are for the pods of any other revision.
                    type: object
                  primary:
                    additionalProperties:
                      type: string
                    description: Primary are for the pods of the promoted revision.
                    type: object
                type: object
              progressDeadlineSeconds:
                description: ProgressDeadlineSeconds is how long a step may wait for
                  pods or a route. The default is 600.
                type: number
              propagationSeconds:
                description: |-
                  PropagationSeconds is how long kube-proxy, a mesh or a gateway may take to learn that a pod has come or gone. The primary's
                  pods serve on for this long when they are deleted, and hooks wait this long for the canary's new pods. The default is 5.
                minimum: 0
                type: integer
              provider:
                description: Provider is the mesh or ingress that carries the traffic.
                  The default is the controller's -mesh-provider.
                type: string
              reserveCapacity:
                description: |-
                  ReserveCapacity keeps the primary at its starting size during a release, so that a rollback need not wait for pods.
                  Set it to false under a tight quota. The default is true.
                type: boolean
              revertOnDeletion:
                description: |-
                  RevertOnDeletion hands the application back when the Canary is deleted. The default is true.
                  With false, garbage collection removes the primary and nothing replaces it.
                type: boolean
              routeRef:
                description: RouteRef is the application's ApisixRoute, for apisix.
                properties:
                  apiVersion:
                    description: APIVersion is the object's API version.
                    type: string
                  kind:
                    description: Kind is the object's kind.
                    enum:
                    - ApisixRoute
                    type: string
                  name:
                    description: Name is the ApisixRoute's name.
                    type: string
                required:
                - kind
                - name
                type: object
              routes:
                description: Routes are further routes to the application. They move
                  together with the main one.
                items:
                  description: Route is a further route to the application. What it
                    leaves out comes from spec.service.
                  properties:
                    gatewayRefs:
                      description: GatewayRefs replaces service.gatewayRefs for this
                        route.
                      items:
                        description: ParentRef is the parent of a Gateway API route.
                        properties:
                          group:
                            default: gateway.networking.k8s.io
                            description: Group is the parent's API group.
                            type: string
                          kind:
                            default: Gateway
                            description: Kind is the parent's kind.
                            type: string
                          name:
                            description: Name is the parent's name.
                            type: string
                          namespace:
                            description: Namespace is the parent's namespace. The
                              default is the Canary's.
                            type: string
                          port:
                            description: Port picks the parent's listeners by port.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          sectionName:
                            description: SectionName picks one of the parent's listeners
                              by name.
                            type: string
                        required:
                        - name
                        type: object
                      maxItems: 32
                      type: array
                    gateways:
                      description: Gateways replaces service.gateways for this route.
                      items:
                        type: string
                      type: array
                    hosts:
                      description: Hosts replaces service.hosts for this route.
                      items:
                        type: string
                      type: array
                    ingressRef:
                      description: IngressRef is this route's Ingress, for alb, nginx
                        and skipper.
                      properties:
                        apiVersion:
                          description: 'APIVersion is ignored: the Ingress is found
                            by name.'
                          type: string
                        kind:
                          description: Kind is the object's kind.
                          enum:
                          - Ingress
                          type: string
                        name:
                          description: Name is the Ingress's name.
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    match:
                      description: Match replaces service.match for this route.
                      items:
                        description: RequestMatch holds for a request when all of
                          its fields do.
                        properties:
                          authority:
                            description: Authority tests the host.
                            properties:
                              exact:
                                description: Exact is the whole string.
                                type: string
                              prefix:
                                description: Prefix is how the string starts.
                                type: string
                              regex:
                                description: Regex is an RE2 expression.
                                type: string
                              suffix:
                                description: Suffix is how the string ends.
                                type: string
                            type: object
                          gateways:
                            description: Gateways are the Istio gateways at which
                              this entry applies.
                            items:
                              type: string
                            type: array
                          headers:
                            additionalProperties:
                              description: StringMatch tests a string in one way.
                              properties:
                                exact:
                                  description: Exact is the whole string.
                                  type: string
                                prefix:
                                  description: Prefix is how the string starts.
                                  type: string
                                regex:
                                  description: Regex is an RE2 expression.
                                  type: string
                                suffix:
                                  description: Suffix is how the string ends.
                                  type: string
                              type: object
                            description: Headers must each match, by name.
                            type: object
                          ignoreUriCase:
                            description: IgnoreURICase tests the path without regard
                              to case.
                            type: boolean
                          method:
                            description: Method tests the HTTP method.
                            properties:
                              exact:
                                description: Exact is the whole string.
                                type: string
                              prefix:
                                description: Prefix is how the string starts.
                                type: string
                              regex:
                                description: Regex is an RE2 expression.
                                type: string
                              suffix:
                                description: Suffix is how the string ends.
                                type: string
                            type: object
                          name:
                            description: Name is a label for this entry.
                            type: string
                          port:
                            description: Port is the port that the request was sent
                              to.
                            type: integer
                          queryParams:
                            additionalProperties:
                              description: StringMatch tests a string in one way.
                              properties:
                                exact:
                                  description: Exact is the whole string.
                                  type: string
                                prefix:
                                  description: Prefix is how the string starts.
                                  type: string
                                regex:
                                  description: Regex is an RE2 expression.
                                  type: string
                                suffix:
                                  description: Suffix is how the string ends.
                                  type: string
                              type: object
                            description: QueryParams must each match, by name.
                            type: object
                          scheme:
                            description: Scheme tests the scheme, such as https.
                            properties:
                              exact:
                                description: Exact is the whole string.
                                type: string
                              prefix:
                                description: Prefix is how the string starts.
                                type: string
                              regex:
                                description: Regex is an RE2 expression.
                                type: string
                              suffix:
                                description: Suffix is how the string ends.
                                type: string
                            type: object
                          sourceLabels:
                            additionalProperties:
                              type: string
                            description: SourceLabels are labels of the calling pod.
                            type: object
                          sourceNamespace:
                            description: SourceNamespace is the namespace of the calling
                              pod.
                            type: string
                          uri:
                            description: URI tests the path.
                            properties:
                              exact:
                                description: Exact is the whole string.
                                type: string
                              prefix:
                                description: Prefix is how the string starts.
                                type: string
                              regex:
                                description: Regex is an RE2 expression.
                                type: string
                              suffix:
                                description: Suffix is how the string ends.
                                type: string
                            type: object
                          withoutHeaders:
                            additionalProperties:
                              description: StringMatch tests a string in one way.
                              properties:
                                exact:
                                  description: Exact is the whole string.
                                  type: string
                                prefix:
                                  description: Prefix is how the string starts.
                                  type: string
                                regex:
                                  description: Regex is an RE2 expression.
                                  type: string
                                suffix:
                                  description: Suffix is how the string ends.
                                  type: string
                              type: object
                            description: WithoutHeaders must not match.
                            type: object
                        type: object
                      type: array
                    name:
                      description: Name is the name of the routing object. One that
                        exists is adopted. The default is the Service's name.
                      type: string
                    provider:
                      description: Provider is the mesh or ingress of this route.
                        The default is the Canary's.
                      type: string
                    routeKind:
                      description: RouteKind is the kind of Gateway API route.
                      enum:
                      - HTTPRoute
                      - GRPCRoute
                      type: string
                    routeRef:
                      description: RouteRef is this route's ApisixRoute, for apisix.
                      properties:
                        apiVersion:
                          description: APIVersion is the object's API version.
                          type: string
                        kind:
                          description: Kind is the object's kind.
                          enum:
                          - ApisixRoute
                          type: string
                        name:
                          description: Name is the ApisixRoute's name.
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                  type: object
                maxItems: 8
                type: array
              service:
                description: Service shapes the Services and the routes that Sluice
                  makes. With the provider replicas it may be left out.
                properties:
                  apex:
                    description: Apex is metadata for the application's Service and
                      its route.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are added to the object.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels are added to the object.
                        type: object
                    type: object
                  appProtocol:
                    description: AppProtocol is set on the main port. With istio,
                      tcp selects TCP routing.
                    type: string
                  backendTimeout:
                    description: BackendTimeout limits one attempt at a backend.
                    type: string
                  backends:
                    description: Backends is ignored. It was for App Mesh.
                    items:
                      type: string
                    type: array
                  canary:
                    description: Canary is metadata for the canary's Service.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are added to the object.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels are added to the object.
                        type: object
                    type: object
                  corsPolicy:
                    description: CorsPolicy is the policy for cross-origin requests.
                    properties:
                      allowCredentials:
                        description: AllowCredentials allows requests with cookies
                          or authorization.
                        type: boolean
                      allowHeaders:
                        description: AllowHeaders lists the allowed request headers.
                        items:
                          type: string
                        type: array
                      allowMethods:
                        description: AllowMethods lists the allowed methods.
                        items:
                          type: string
                        type: array
                      allowOrigin:
                        description: AllowOrigin lists the allowed origins.
                        items:
                          type: string
                        type: array
                      allowOrigins:
                        description: AllowOrigins lists tests for the allowed origins.
                        items:
                          description: StringMatch tests a string in one way.
                          properties:
                            exact:
                              description: Exact is the whole string.
                              type: string
                            prefix:
                              description: Prefix is how the string starts.
                              type: string
                            regex:
                              description: Regex is an RE2 expression.
                              type: string
                            suffix:
                              description: Suffix is how the string ends.
                              type: string
                          type: object
                        type: array
                      exposeHeaders:
                        description: ExposeHeaders lists the reply's headers that
                          scripts may read.
                        items:
                          type: string
                        type: array
                      maxAge:
                        description: MaxAge is a duration, such as 24h.
                        type: string
                    type: object
                  delegation:
                    description: Delegation makes a delegate VirtualService, with
                      no hosts and gateways.
                    type: boolean
                  gatewayRefs:
                    description: GatewayRefs are the parents of a Gateway API route.
                    items:
                      description: ParentRef is the parent of a Gateway API route.
                      properties:
                        group:
                          default: gateway.networking.k8s.io
                          description: Group is the parent's API group.
                          type: string
                        kind:
                          default: Gateway
                          description: Kind is the parent's kind.
                          type: string
                        name:
                          description: Name is the parent's name.
                          type: string
                        namespace:
                          description: Namespace is the parent's namespace. The default
                            is the Canary's.
                          type: string
                        port:
                          description: Port picks the parent's listeners by port.
                          format: int32
                          maximum: 65535
                          minimum: 1
                          type: integer
                        sectionName:
                          description: SectionName picks one of the parent's listeners
                            by name.
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    type: array
                  gateways:
                    description: Gateways are Istio gateways. The default is mesh.
                    items:
                      type: string
                    type: array
                  headers:
                    description: Headers edits the headers of requests and replies.
                    properties:
                      request:
                        description: Request edits the headers that are sent to the
                          application.
                        properties:
                          add:
                            additionalProperties:
                              type: string
                            description: Add appends values, by name.
                            type: object
                          remove:
                            description: Remove lists the headers to drop.
                            items:
                              type: string
                            type: array
                          set:
                            additionalProperties:
                              type: string
                            description: Set replaces values, by name.
                            type: object
                        type: object
                      response:
                        description: Response edits the headers that are sent to the
                          client.
                        properties:
                          add:
                            additionalProperties:
                              type: string
                            description: Add appends values, by name.
                            type: object
                          remove:
                            description: Remove lists the headers to drop.
                            items:
                              type: string
                            type: array
                          set:
                            additionalProperties:
                              type: string
                            description: Set replaces values, by name.
                            type: object
                        type: object
                    type: object
                  headless:
                    description: Headless makes the Services without a cluster IP.
                    type: boolean
                  hosts:
                    description: Hosts are the route's host names.
                    items:
                      type: string
                    type: array
                  match:
                    description: Match says which requests belong to the application.
                      One entry must hold.
                    items:
                      description: RequestMatch holds for a request when all of its
                        fields do.
                      properties:
                        authority:
                          description: Authority tests the host.
                          properties:
                            exact:
                              description: Exact is the whole string.
                              type: string
                            prefix:
                              description: Prefix is how the string starts.
                              type: string
                            regex:
                              description: Regex is an RE2 expression.
                              type: string
                            suffix:
                              description: Suffix is how the string ends.
                              type: string
                          type: object
                        gateways:
                          description: Gateways are the Istio gateways at which this
                            entry applies.
                          items:
                            type: string
                          type: array
                        headers:
                          additionalProperties:
                            description: StringMatch tests a string in one way.
                            properties:
                              exact:
                                description: Exact is the whole string.
                                type: string
                              prefix:
                                description: Prefix is how the string starts.
                                type: string
                              regex:
                                description: Regex is an RE2 expression.
                                type: string
                              suffix:
                                description: Suffix is how the string ends.
                                type: string
                            type: object
                          description: Headers must each match, by name.
                          type: object
                        ignoreUriCase:
                          description: IgnoreURICase tests the path without regard
                            to case.
                          type: boolean
                        method:
                          description: Method tests the HTTP method.
                          properties:
                            exact:
                              description: Exact is the whole string.
                              type: string
                            prefix:
                              description: Prefix is how the string starts.
                              type: string
                            regex:
                              description: Regex is an RE2 expression.
                              type: string
                            suffix:
                              description: Suffix is how the string ends.
                              type: string
                          type: object
                        name:
                          description: Name is a label for this entry.
                          type: string
                        port:
                          description: Port is the port that the request was sent
                            to.
                          type: integer
                        queryParams:
                          additionalProperties:
                            description: StringMatch tests a string in one way.
                            properties:
                              exact:
                                description: Exact is the whole string.
                                type: string
                              prefix:
                                description: Prefix is how the string starts.
                                type: string
                              regex:
                                description: Regex is an RE2 expression.
                                type: string
                              suffix:
                                description: Suffix is how the string ends.
                                type: string
                            type: object
                          description: QueryParams must each match, by name.
                          type: object
                        scheme:
                          description: Scheme tests the scheme, such as https.
                          properties:
                            exact:
                              description: Exact is the whole string.
                              type: string
                            prefix:
                              description: Prefix is how the string starts.
                              type: string
                            regex:
                              description: Regex is an RE2 expression.
                              type: string
                            suffix:
                              description: Suffix is how the string ends.
                              type: string
                          type: object
                        sourceLabels:
                          additionalProperties:
                            type: string
                          description: SourceLabels are labels of the calling pod.
                          type: object
                        sourceNamespace:
                          description: SourceNamespace is the namespace of the calling
                            pod.
                          type: string
                        uri:
                          description: URI tests the path.
                          properties:
                            exact:
                              description: Exact is the whole string.
                              type: string
                            prefix:
                              description: Prefix is how the string starts.
                              type: string
                            regex:
                              description: Regex is an RE2 expression.
                              type: string
                            suffix:
                              description: Suffix is how the string ends.
                              type: string
                          type: object
                        withoutHeaders:
                          additionalProperties:
                            description: StringMatch tests a string in one way.
                            properties:
                              exact:
                                description: Exact is the whole string.
                                type: string
                              prefix:
                                description: Prefix is how the string starts.
                                type: string
                              regex:
                                description: Regex is an RE2 expression.
                                type: string
                              suffix:
                                description: Suffix is how the string ends.
                                type: string
                            type: object
                          description: WithoutHeaders must not match.
                          type: object
                      type: object
                    type: array
                  meshName:
                    description: MeshName is ignored. It was for App Mesh.
                    type: string
                  mirror:
                    description: Mirror lists permanent mirrors. It is unrelated to
                      analysis.mirror.
                    items:
                      description: Mirror sends a copy of each request to a backend.
                      properties:
                        backendRef:
                          description: BackendRef is where the copies go.
                          properties:
                            group:
                              default: ""
                              description: Group is the backend's API group.
                              type: string
                            kind:
                              default: Service
                              description: Kind is the backend's kind.
                              type: string
                            name:
                              description: Name is the backend's name.
                              type: string
                            namespace:
                              description: Namespace is the backend's namespace. The
                                default is the Canary's.
                              type: string
                            port:
                              description: Port is the backend's port.
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                          required:
                          - name
                          type: object
                      type: object
                    type: array
                  name:
                    description: Name is the base name of Services and routes. The
                      default is the target's name.
                    type: string
                  port:
                    description: Port is the Services' port.
                    type: number
                  portDiscovery:
                    description: PortDiscovery exposes the other container ports too.
                    type: boolean
                  portName:
                    description: PortName is the name of the main port. The default
                      is http.
                    type: string
                  primary:
                    description: Primary is metadata for the primary's Service.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are added to the object.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels are added to the object.
                        type: object
                    type: object
                  retries:
                    description: Retries is the retry policy.
                    properties:
                      attempts:
                        description: Attempts is the number of retries.
                        format: int32
                        type: integer
                      perTryTimeout:
                        description: PerTryTimeout limits each attempt.
                        type: string
                      retryOn:
                        description: RetryOn lists the causes to retry on, separated
                          by commas.
                        type: string
                    type: object
                  rewrite:
                    description: Rewrite changes a request's path and host.
                    properties:
                      authority:
                        description: Authority is the new host.
                        type: string
                      type:
                        description: Type is ReplacePrefixMatch or, by default, ReplaceFullPath.
                          It is for Gateway API.
                        type: string
                      uri:
                        description: URI is the new path, or its new prefix.
                        type: string
                    type: object
                  routeKind:
                    description: RouteKind is the kind of Gateway API route. The default
                      is HTTPRoute.
                    enum:
                    - HTTPRoute
                    - GRPCRoute
                    type: string
                  targetPort:
                    anyOf:
                    - type: integer
                    - type: string
                    description: TargetPort is the container's port, by number or
                      name. The default is port.
                    x-kubernetes-int-or-string: true
                  timeout:
                    description: Timeout limits a whole request.
                    type: string
                  trafficDistribution:
                    description: TrafficDistribution is copied to the Services.
                    enum:
                    - PreferClose
                    - PreferSameZone
                    - PreferSameNode
                    type: string
                  trafficPolicy:
                    description: TrafficPolicy goes on Istio's DestinationRules.
                    properties:
                      connectionPool:
                        description: ConnectionPool limits connections and requests.
                        properties:
                          http:
                            description: HTTP limits HTTP requests.
                            properties:
                              h2UpgradePolicy:
                                description: H2UpgradePolicy says whether HTTP/1.1
                                  is upgraded to HTTP/2.
                                enum:
                                - DEFAULT
                                - DO_NOT_UPGRADE
                                - UPGRADE
                                type: string
                              http1MaxPendingRequests:
                                description: HTTP1MaxPendingRequests limits the requests
                                  that wait for a connection.
                                format: int32
                                type: integer
                              http2MaxRequests:
                                description: HTTP2MaxRequests limits the requests
                                  under way.
                                format: int32
                                type: integer
                              idleTimeout:
                                description: IdleTimeout closes a connection that
                                  has had no request for so long.
                                type: string
                              maxRequestsPerConnection:
                                description: MaxRequestsPerConnection limits the requests
                                  on one connection.
                                format: int32
                                type: integer
                              maxRetries:
                                description: MaxRetries limits the retries under way.
                                format: int32
                                type: integer
                            type: object
                          tcp:
                            description: TCP limits TCP connections.
                            properties:
                              connectTimeout:
                                description: ConnectTimeout limits the time to connect.
                                type: string
                              maxConnections:
                                description: MaxConnections limits the open connections.
                                format: int32
                                type: integer
                            type: object
                        type: object
                      loadBalancer:
                        description: LoadBalancer picks an endpoint for each request.
                        properties:
                          consistentHash:
                            description: ConsistentHash picks by a hash of the request.
                            properties:
                              httpCookie:
                                description: HTTPCookie is the cookie to hash.
                                properties:
                                  name:
                                    description: Name is the cookie's name.
                                    type: string
                                  path:
                                    description: Path is the cookie's path.
                                    type: string
                                  ttl:
                                    description: TTL is the cookie's life.
                                    type: string
                                type: object
                              httpHeaderName:
                                description: HTTPHeaderName is the header to hash.
                                type: string
                              httpQueryParameterName:
                                description: HTTPQueryParameterName is the query parameter
                                  to hash.
                                type: string
                              minimumRingSize:
                                description: MinimumRingSize is the least number of
                                  points on the hash ring.
                                type: integer
                              useSourceIp:
                                description: UseSourceIP hashes the caller's address.
                                type: boolean
                            type: object
                          localityLbSetting:
                            description: LocalityLbSetting prefers endpoints by where
                              they run.
                            properties:
                              distribute:
                                description: Distribute spreads each locality's traffic
                                  by weights.
                                items:
                                  description: LocalityDistribute spreads one locality's
                                    traffic.
                                  properties:
                                    from:
                                      description: From is the callers' locality.
                                      type: string
                                    to:
                                      additionalProperties:
                                        type: integer
                                      description: To has a weight for each locality.
                                      type: object
                                  type: object
                                type: array
                              enabled:
                                description: Enabled switches it on or off.
                                type: boolean
                              failover:
                                description: Failover names each region's stand-in.
                                items:
                                  description: LocalityFailover names a region's stand-in.
                                  properties:
                                    from:
                                      description: From is the region that fails.
                                      type: string
                                    to:
                                      description: To is the region that takes over.
                                      type: string
                                  type: object
                                type: array
                              failoverPriority:
                                description: FailoverPriority lists the labels by
                                  which endpoints are ranked.
                                items:
                                  type: string
                                type: array
                            type: object
                          simple:
                            description: Simple is a standard algorithm.
                            enum:
                            - ROUND_ROBIN
                            - LEAST_CONN
                            - RANDOM
                            - PASSTHROUGH
                            - LEAST_REQUEST
                            type: string
                          warmupDurationSecs:
                            description: WarmupDurationSecs is the duration over which
                              a new endpoint's traffic grows.
                            type: string
                        type: object
                      outlierDetection:
                        description: OutlierDetection ejects failing endpoints.
                        properties:
                          baseEjectionTime:
                            description: BaseEjectionTime is the least time for which
                              an endpoint is ejected.
                            type: string
                          consecutive5xxErrors:
                            description: Consecutive5xxErrors is the run of 5xx replies
                              that ejects an endpoint.
                            type: integer
                          consecutiveErrors:
                            description: ConsecutiveErrors is the older form of consecutiveGatewayErrors.
                            type: integer
                          consecutiveGatewayErrors:
                            description: ConsecutiveGatewayErrors is the run of 502,
                              503 and 504 replies that ejects an endpoint.
                            type: integer
                          consecutiveLocalOriginFailures:
                            description: ConsecutiveLocalOriginFailures is the run
                              of failed connections that ejects an endpoint.
                            type: integer
                          interval:
                            description: Interval is the time between sweeps.
                            type: string
                          maxEjectionPercent:
                            description: MaxEjectionPercent limits the share of endpoints
                              that are ejected.
                            type: integer
                          minHealthPercent:
                            description: MinHealthPercent is the healthy share below
                              which none is ejected.
                            type: integer
                          splitExternalLocalOriginErrors:
                            description: SplitExternalLocalOriginErrors counts failed
                              connections apart from error replies.
                            type: boolean
                        type: object
                      portLevelSettings:
                        description: PortLevelSettings replaces the policy for single
                          ports.
                        items:
                          description: PortLevelSettings is the policy of one port.
                          properties:
                            connectionPool:
                              description: ConnectionPool limits connections and requests.
                              properties:
                                http:
                                  description: HTTP limits HTTP requests.
                                  properties:
                                    h2UpgradePolicy:
                                      description: H2UpgradePolicy says whether HTTP/1.1
                                        is upgraded to HTTP/2.
                                      enum:
                                      - DEFAULT
                                      - DO_NOT_UPGRADE
                                      - UPGRADE
                                      type: string
                                    http1MaxPendingRequests:
                                      description: HTTP1MaxPendingRequests limits
                                        the requests that wait for a connection.
                                      format: int32
                                      type: integer
                                    http2MaxRequests:
                                      description: HTTP2MaxRequests limits the requests
                                        under way.
                                      format: int32
                                      type: integer
                                    idleTimeout:
                                      description: IdleTimeout closes a connection
                                        that has had no request for so long.
                                      type: string
                                    maxRequestsPerConnection:
                                      description: MaxRequestsPerConnection limits
                                        the requests on one connection.
                                      format: int32
                                      type: integer
                                    maxRetries:
                                      description: MaxRetries limits the retries under
                                        way.
                                      format: int32
                                      type: integer
                                  type: object
                                tcp:
                                  description: TCP limits TCP connections.
                                  properties:
                                    connectTimeout:
                                      description: ConnectTimeout limits the time
                                        to connect.
                                      type: string
                                    maxConnections:
                                      description: MaxConnections limits the open
                                        connections.
                                      format: int32
                                      type: integer
                                  type: object
                              type: object
                            loadBalancer:
                              description: LoadBalancer picks an endpoint for each
                                request.
                              properties:
                                consistentHash:
                                  description: ConsistentHash picks by a hash of the
                                    request.
                                  properties:
                                    httpCookie:
                                      description: HTTPCookie is the cookie to hash.
                                      properties:
                                        name:
                                          description: Name is the cookie's name.
                                          type: string
                                        path:
                                          description: Path is the cookie's path.
                                          type: string
                                        ttl:
                                          description: TTL is the cookie's life.
                                          type: string
                                      type: object
                                    httpHeaderName:
                                      description: HTTPHeaderName is the header to
                                        hash.
                                      type: string
                                    httpQueryParameterName:
                                      description: HTTPQueryParameterName is the query
                                        parameter to hash.
                                      type: string
                                    minimumRingSize:
                                      description: MinimumRingSize is the least number
                                        of points on the hash ring.
                                      type: integer
                                    useSourceIp:
                                      description: UseSourceIP hashes the caller's
                                        address.
                                      type: boolean
                                  type: object
                                localityLbSetting:
                                  description: LocalityLbSetting prefers endpoints
                                    by where they run.
                                  properties:
                                    distribute:
                                      description: Distribute spreads each locality's
                                        traffic by weights.
                                      items:
                                        description: LocalityDistribute spreads one
                                          locality's traffic.
                                        properties:
                                          from:
                                            description: From is the callers' locality.
                                            type: string
                                          to:
                                            additionalProperties:
                                              type: integer
                                            description: To has a weight for each
                                              locality.
                                            type: object
                                        type: object
                                      type: array
                                    enabled:
                                      description: Enabled switches it on or off.
                                      type: boolean
                                    failover:
                                      description: Failover names each region's stand-in.
                                      items:
                                        description: LocalityFailover names a region's
                                          stand-in.
                                        properties:
                                          from:
                                            description: From is the region that fails.
                                            type: string
                                          to:
                                            description: To is the region that takes
                                              over.
                                            type: string
                                        type: object
                                      type: array
                                    failoverPriority:
                                      description: FailoverPriority lists the labels
                                        by which endpoints are ranked.
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                simple:
                                  description: Simple is a standard algorithm.
                                  enum:
                                  - ROUND_ROBIN
                                  - LEAST_CONN
                                  - RANDOM
                                  - PASSTHROUGH
                                  - LEAST_REQUEST
                                  type: string
                                warmupDurationSecs:
                                  description: WarmupDurationSecs is the duration
                                    over which a new endpoint's traffic grows.
                                  type: string
                              type: object
                            outlierDetection:
                              description: OutlierDetection ejects failing endpoints.
                              properties:
                                baseEjectionTime:
                                  description: BaseEjectionTime is the least time
                                    for which an endpoint is ejected.
                                  type: string
                                consecutive5xxErrors:
                                  description: Consecutive5xxErrors is the run of
                                    5xx replies that ejects an endpoint.
                                  type: integer
                                consecutiveErrors:
                                  description: ConsecutiveErrors is the older form
                                    of consecutiveGatewayErrors.
                                  type: integer
                                consecutiveGatewayErrors:
                                  description: ConsecutiveGatewayErrors is the run
                                    of 502, 503 and 504 replies that ejects an endpoint.
                                  type: integer
                                consecutiveLocalOriginFailures:
                                  description: ConsecutiveLocalOriginFailures is the
                                    run of failed connections that ejects an endpoint.
                                  type: integer
                                interval:
                                  description: Interval is the time between sweeps.
                                  type: string
                                maxEjectionPercent:
                                  description: MaxEjectionPercent limits the share
                                    of endpoints that are ejected.
                                  type: integer
                                minHealthPercent:
                                  description: MinHealthPercent is the healthy share
                                    below which none is ejected.
                                  type: integer
                                splitExternalLocalOriginErrors:
                                  description: SplitExternalLocalOriginErrors counts
                                    failed connections apart from error replies.
                                  type: boolean
                              type: object
                            port:
                              description: Port picks the port.
                              properties:
                                number:
                                  description: Number is the port's number.
                                  type: integer
                              type: object
                            tls:
                              description: TLS secures connections to the application.
                              properties:
                                caCertificates:
                                  description: CACertificates is the path of the authorities'
                                    certificates.
                                  type: string
                                clientCertificate:
                                  description: ClientCertificate is the path of the
                                    client's certificate.
                                  type: string
                                mode:
                                  description: Mode is the kind of TLS.
                                  enum:
                                  - DISABLE
                                  - SIMPLE
                                  - MUTUAL
                                  - ISTIO_MUTUAL
                                  type: string
                                privateKey:
                                  description: PrivateKey is the path of the client's
                                    key.
                                  type: string
                                sni:
                                  description: SNI is the server name to present.
                                  type: string
                                subjectAltNames:
                                  description: SubjectAltNames lists the names, one
                                    of which the server's certificate must have.
                                  items:
                                    type: string
                                  type: array
                              type: object
                          type: object
                        type: array
                      tls:
                        description: TLS secures connections to the application.
                        properties:
                          caCertificates:
                            description: CACertificates is the path of the authorities'
                              certificates.
                            type: string
                          clientCertificate:
                            description: ClientCertificate is the path of the client's
                              certificate.
                            type: string
                          mode:
                            description: Mode is the kind of TLS.
                            enum:
                            - DISABLE
                            - SIMPLE
                            - MUTUAL
                            - ISTIO_MUTUAL
                            type: string
                          privateKey:
                            description: PrivateKey is the path of the client's key.
                            type: string
                          sni:
                            description: SNI is the server name to present.
                            type: string
                          subjectAltNames:
                            description: SubjectAltNames lists the names, one of which
                              the server's certificate must have.
                            items:
                              type: string
                            type: array
                        type: object
                    type: object
                  unmanagedMetadata:
                    description: UnmanagedMetadata lists keys whose live values on
                      the Services are kept, even where this spec sets them.
                    properties:
                      annotations:
                        description: Annotations are keys of annotations.
                        items:
                          type: string
                        type: array
                      labels:
                        description: Labels are keys of labels.
                        items:
                          type: string
                        type: array
                    type: object
                required:
                - port
                type: object
              skipAnalysis:
                description: SkipAnalysis promotes a revision as soon as its pods
                  are ready.
                type: boolean
              suspend:
                description: Suspend freezes all work on this Canary, except deletion.
                type: boolean
              targetRef:
                description: TargetRef is the workload to release, in the Canary's
                  namespace.
                properties:
                  apiVersion:
                    description: APIVersion tells a Knative Service (serving.knative.dev/v1)
                      from a Kubernetes one.
                    type: string
                  kind:
                    description: Kind is the workload's kind.
                    enum:
                    - Deployment
                    - DaemonSet
                    - StatefulSet
                    - Service
                    type: string
                  name:
                    description: Name is the workload's name.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
              upstreamRef:
                description: UpstreamRef is the Upstream whose settings the generated
                  ones take, for gloo.
                properties:
                  apiVersion:
                    description: APIVersion is the object's API version.
                    type: string
                  kind:
                    description: Kind is the object's kind.
                    enum:
                    - Upstream
                    type: string
                  name:
                    description: Name is the Upstream's name.
                    type: string
                  namespace:
                    description: Namespace is the Upstream's namespace.
                    type: string
                required:
                - kind
                - name
                type: object
            required:
            - targetRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: CanaryStatus reports on a Canary, and holds all of its progress.
            properties:
              actions:
                description: Actions has the answers to the latest requests of operators,
                  oldest first.
                items:
                  description: ActionAnswer acknowledges an operator's request.
                  properties:
                    accepted:
                      description: Accepted is false for a request that changed nothing.
                      type: boolean
                    at:
                      description: At is when it was answered.
                      format: date-time
                      type: string
                    by:
                      description: By is the user, as the API server names them.
                      type: string
                    message:
                      description: Message says what was done, or why nothing was.
                      type: string
                    request:
                      description: Request is the text of the annotation.
                      type: string
                  required:
                  - accepted
                  - at
                  - message
                  - request
                  type: object
                type: array
              canaryWeight:
                description: CanaryWeight is the percentage of traffic that the route
                  sends to the canary. It stays 0 in an A/B release.
                type: number
              comparison:
                description: Comparison is the evidence of analysis.compare. The release
                  says it in words.
                properties:
                  breaches:
                    description: Breaches counts the checks in which the canary broke
                      a limit.
                    type: integer
                  checked:
                    description: Checked says that this step has had a check, so that
                      a proof cannot shorten it any more.
                    type: boolean
                  consumedUntil:
                    description: ConsumedUntil is the end of the last slice that was
                      counted.
                    format: date-time
                    type: string
                  inARow:
                    description: InARow is the latest run of checks in which it alone
                      did.
                    type: integer
                  lastSample:
                    description: LastSample is the time of the last sample that was
                      counted. It tells one replica of Prometheus from another.
                    format: date-time
                    type: string
                  looks:
                    description: Looks counts the slices in which the canary had requests.
                    type: integer
                  pods:
                    description: Pods lists the canary's pods in the order in which
                      they were seen, which gives each its group.
                    items:
                      type: string
                    type: array
                  polledAt:
                    description: PolledAt is when the counts were last read.
                    format: date-time
                    type: string
                  polls:
                    description: Polls counts those readings.
                    format: int64
                    type: integer
                  problem:
                    description: Problem says why the counts could not be read.
                    type: string
                  signals:
                    description: Signals has the evidence on errors and on latency.
                    items:
                      description: Signal is the evidence on errors or on latency.
                      properties:
                        bound:
                          description: Bound is the label le of the bucket above which
                            a request is slow.
                          type: string
                        calm:
                          description: Calm has the canary's totals, by group of pods,
                            over the slices in which the primary kept its limit.
                          items:
                            description: Tally counts requests, and the failed or
                              slow ones among them.
                            properties:
                              bad:
                                description: Bad counts the failed or slow ones.
                                format: int64
                                type: integer
                              requests:
                                description: Requests counts all of them.
                                format: int64
                                type: integer
                            type: object
                          type: array
                        canary:
                          description: Canary is the canary's total.
                          properties:
                            bad:
                              description: Bad counts the failed or slow ones.
                              format: int64
                              type: integer
                            requests:
                              description: Requests counts all of them.
                              format: int64
                              type: integer
                          type: object
                        harm:
                          description: Harm has the stake on the canary being worse,
                            for each group left out and each bet.
                          items:
                            type: number
                          type: array
                        name:
                          description: Name is one of errors and latency.
                          type: string
                        peaks:
                          description: Peaks has the canary's worst slices among those.
                          items:
                            description: Tally counts requests, and the failed or
                              slow ones among them.
                            properties:
                              bad:
                                description: Bad counts the failed or slow ones.
                                format: int64
                                type: integer
                              requests:
                                description: Requests counts all of them.
                                format: int64
                                type: integer
                            type: object
                          type: array
                        primary:
                          description: Primary is the primary's total.
                          properties:
                            bad:
                              description: Bad counts the failed or slow ones.
                              format: int64
                              type: integer
                            requests:
                              description: Requests counts all of them.
                              format: int64
                              type: integer
                          type: object
                        primaryBursts:
                          description: PrimaryBursts counts the slices in which the
                            primary broke its limit by more than one request.
                          type: integer
                        recent:
                          description: Recent is the primary's since the last check.
                          properties:
                            bad:
                              description: Bad counts the failed or slow ones.
                              format: int64
                              type: integer
                            requests:
                              description: Requests counts all of them.
                              format: int64
                              type: integer
                          type: object
                        safe:
                          description: Safe has the stake on the canary not being
                            worse, for each bet.
                          items:
                            type: number
                          type: array
                        slices:
                          description: Slices counts the slices with requests on both
                            sides.
                          type: integer
                        slowAbove:
                          description: SlowAbove is that bound as a duration.
                          type: string
                        tried:
                          description: Tried says that the selectors are known to
                            pick what they should. Without that nothing is proven.
                          type: boolean
                        worseInARow:
                          description: WorseInARow is the latest run of slices in
                            which the canary was worse, in more than one group of
                            pods.
                          type: integer
                      required:
                      - name
                      type: object
                    type: array
                  skipped:
                    description: Skipped counts the slices that were left out, in
                      whole or for some pod, for lack of a scrape.
                    type: integer
                  spent:
                    description: Spent is the time that counts towards the comparison's
                      deadline, in microseconds.
                    format: int64
                    type: integer
                  step:
                    description: Step is the step that the counts last saw.
                    type: integer
                  stepBegan:
                    description: StepBegan is when that step came into force.
                    format: date-time
                    type: string
                  stepRequests:
                    description: StepRequests counts what the canary has had since.
                    format: int64
                    type: integer
                required:
                - consumedUntil
                - polledAt
                - stepBegan
                type: object
              conditions:
                description: Conditions are Promoted, Accepted, Ready, Reconciling,
                  Stalled and Degraded.
                items:
                  description: StatusCondition is one aspect of a Canary's status.
                  properties:
                    lastTransitionTime:
                      description: LastTransitionTime is when its status last changed.
                      format: date-time
                      type: string
                    lastUpdateTime:
                      description: LastUpdateTime is when it last changed.
                      format: date-time
                      type: string
                    message:
                      description: Message is the cause in a sentence.
                      type: string
                    observedGeneration:
                      description: ObservedGeneration is the generation of the spec
                        that it describes.
                      format: int64
                      type: integer
                    reason:
                      description: Reason is the cause in one word.
                      type: string
                    status:
                      description: Status is True, False or Unknown.
                      type: string
                    type:
                      description: Type names the aspect.
                      type: string
                  required:
                  - reason
                  - status
                  - type
                  type: object
                type: array
              failedChecks:
                description: FailedChecks counts the failed checks of the current
                  or last release.
                type: number
              group:
                description: Group is this Canary's part in the current or last release
                  of its group.
                properties:
                  cleared:
                    description: Cleared is 1 once this member is ready to start its
                      pods, and N+1 once it is ready for step N.
                    type: integer
                  failedBy:
                    description: FailedBy names the member that failed first.
                    type: string
                  name:
                    description: Name is the group's name.
                    type: string
                  number:
                    description: Number counts the group's releases. The members with
                      the same one share its outcome.
                    format: int64
                    type: integer
                  progress:
                    description: Progress is Gathering, Testing, Passed, Promoting,
                      Promoted, Succeeded or Failed.
                    type: string
                  since:
                    description: Since is when this member joined it.
                    format: date-time
                    type: string
                  with:
                    description: With names the other members that take part.
                    items:
                      type: string
                    type: array
                required:
                - name
                - number
                - progress
                - since
                type: object
              history:
                description: History lists past releases, oldest first. Number 0 is
                  the first revision.
                items:
                  description: Release is one attempt at promoting a revision.
                  properties:
                    actions:
                      description: Actions lists what operators did to this release.
                      items:
                        description: TakenAction is an operator's request that was
                          carried out.
                        properties:
                          at:
                            description: At is when it was done.
                            format: date-time
                            type: string
                          by:
                            description: By is the user, as the API server names them.
                            type: string
                          gate:
                            description: Gate is the gate that was approved.
                            type: string
                          reason:
                            description: Reason is the reason that the user gave.
                            type: string
                          verb:
                            description: Verb is what was asked for.
                            type: string
                        required:
                        - at
                        - verb
                        type: object
                      type: array
                    approved:
                      description: Approved lists the gates that an operator let this
                        release pass.
                      items:
                        description: Gate names a gate.
                        properties:
                          name:
                            description: Name is the name of the hook or the step.
                            type: string
                          type:
                            description: Type is the hook's type, or approval for
                              that of a step.
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      type: array
                    baseline:
                      description: Baseline says that it was started with a baseline.
                      type: boolean
                    bypassed:
                      description: Bypassed lists the gates that a promote left out.
                      items:
                        description: Gate names a gate.
                        properties:
                          name:
                            description: Name is the name of the hook or the step.
                            type: string
                          type:
                            description: Type is the hook's type, or approval for
                              that of a step.
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      type: array
                    compared:
                      description: Compared says what analysis.compare has seen.
                      type: string
                    emergency:
                      description: Emergency says that no policy's freeze or limit
                        holds it.
                      type: boolean
                    exposedAt:
                      description: ExposedAt is when the first step began.
                      format: date-time
                      type: string
                    failure:
                      description: Failure says why the release failed.
                      properties:
                        message:
                          description: Message is the cause in a sentence.
                          type: string
                        reason:
                          description: Reason is the cause in one word.
                          type: string
                      required:
                      - message
                      - reason
                      type: object
                    finishedAt:
                      description: FinishedAt is when the verdict was reported.
                      format: date-time
                      type: string
                    forced:
                      description: Forced is an operator's promote or promote-full
                        that is not carried out yet.
                      type: string
                    inheritedWeight:
                      description: InheritedWeight is the weight at which the release
                        was taken over from Flagger. That step may lie above maxWeight.
                      type: integer
                    lastFailedCheck:
                      description: LastFailedCheck gives the cause of the last failed
                        check.
                      type: string
                    number:
                      description: Number counts the releases of this Canary.
                      format: int64
                      type: integer
                    paused:
                      description: Paused says that an operator holds the release
                        at its step.
                      type: boolean
                    plan:
                      description: Plan is the steps that it takes. Edits of the spec
                        reach it until its verdict. History does not keep it.
                      properties:
                        interval:
                          description: Interval is the time between two checks.
                          type: string
                        steps:
                          description: Steps are taken in order. The confirm-promotion
                            gate follows the last.
                          items:
                            description: PlanStep passes a gate, scales the canary
                              for its traffic, moves that traffic, and then checks
                              for some time.
                            properties:
                              approval:
                                description: Approval holds the release at the end
                                  of this step until someone runs sluice approve.
                                  Checks go on.
                                type: boolean
                              approvalDeadline:
                                description: ApprovalDeadline rolls the release back
                                  if no approval comes within this time. By default
                                  it waits for ever.
                                type: string
                              checks:
                                description: Checks names metrics and rollout hooks.
                                  One that any step names runs only at the steps that
                                  do, and all others at every step.
                                items:
                                  type: string
                                type: array
                              duration:
                                description: Duration is the length of the step. It
                                  is checked each interval, and at its end. The default
                                  is one interval.
                                type: string
                              gate:
                                description: Gate is the type of the hooks that must
                                  say yes before it.
                                type: string
                              match:
                                description: Match sends the canary the requests for
                                  which one entry holds, and no others.
                                items:
                                  description: Condition holds for a request when
                                    all of its fields do.
                                  properties:
                                    headers:
                                      additionalProperties:
                                        description: StringMatch tests a string in
                                          one way.
                                        properties:
                                          exact:
                                            description: Exact is the whole string.
                                            type: string
                                          prefix:
                                            description: Prefix is how the string
                                              starts.
                                            type: string
                                          regex:
                                            description: Regex is an RE2 expression.
                                            type: string
                                          suffix:
                                            description: Suffix is how the string
                                              ends.
                                            type: string
                                        type: object
                                      description: Headers must each match, by name.
                                      type: object
                                    queryParams:
                                      additionalProperties:
                                        description: StringMatch tests a string in
                                          one way.
                                        properties:
                                          exact:
                                            description: Exact is the whole string.
                                            type: string
                                          prefix:
                                            description: Prefix is how the string
                                              starts.
                                            type: string
                                          regex:
                                            description: Regex is an RE2 expression.
                                            type: string
                                          suffix:
                                            description: Suffix is how the string
                                              ends.
                                            type: string
                                        type: object
                                      description: QueryParams must each match, by
                                        name.
                                      type: object
                                    sourceLabels:
                                      additionalProperties:
                                        type: string
                                      description: SourceLabels are labels of the
                                        calling pod.
                                      type: object
                                  type: object
                                type: array
                              mirror:
                                description: Mirror sends the canary copies of requests.
                                type: boolean
                              name:
                                description: Name is shown in status, and names the
                                  step's approval. The default is step-N, counted
                                  from 1.
                                type: string
                              pinned:
                                description: Pinned sends the canary the requests
                                  that bear analysis.canaryHeader.
                                type: boolean
                              repeats:
                                description: Repeats is how many more steps like this
                                  one follow it.
                                type: integer
                              replicas:
                                description: Replicas is the least number of the canary's
                                  pods at this step. With no weight or match, they
                                  get no traffic.
                                type: integer
                              routed:
                                description: Routed says that the route follows its
                                  weight or match. Otherwise the canary gets no requests.
                                type: boolean
                              weight:
                                description: Weight is the canary's percentage of
                                  all requests.
                                type: integer
                            type: object
                          type: array
                      required:
                      - interval
                      type: object
                    promotedAt:
                      description: PromotedAt is when the primary was ready on this
                        revision.
                      format: date-time
                      type: string
                    proven:
                      description: Proven says whether it has shown the canary to
                        be no worse than the primary.
                      type: boolean
                    replaced:
                      description: Replaced is the revision that the primary ran before.
                      properties:
                        config:
                          description: Config is a hash of the config alone.
                          type: string
                        id:
                          description: ID is a hash of the template and the config.
                            Webhooks get it as their checksum.
                          type: string
                        image:
                          description: Image lists the images of its containers.
                          type: string
                        label:
                          description: Label is the value of the pod template's label
                            sluice.dev/release.
                          type: string
                        template:
                          description: Template is a hash of the pod template alone.
                          type: string
                      required:
                      - id
                      type: object
                    returnedTo:
                      description: ReturnedTo is the revision that the primary went
                        back to, after it had been promoted to this one.
                      properties:
                        config:
                          description: Config is a hash of the config alone.
                          type: string
                        id:
                          description: ID is a hash of the template and the config.
                            Webhooks get it as their checksum.
                          type: string
                        image:
                          description: Image lists the images of its containers.
                          type: string
                        label:
                          description: Label is the value of the pod template's label
                            sluice.dev/release.
                          type: string
                        template:
                          description: Template is a hash of the pod template alone.
                          type: string
                      required:
                      - id
                      type: object
                    revision:
                      description: Revision is the one under test.
                      properties:
                        config:
                          description: Config is a hash of the config alone.
                          type: string
                        id:
                          description: ID is a hash of the template and the config.
                            Webhooks get it as their checksum.
                          type: string
                        image:
                          description: Image lists the images of its containers.
                          type: string
                        label:
                          description: Label is the value of the pod template's label
                            sluice.dev/release.
                          type: string
                        template:
                          description: Template is a hash of the pod template alone.
                          type: string
                      required:
                      - id
                      type: object
                    skipped:
                      description: Skipped says that the revision was promoted without
                        analysis.
                      type: boolean
                    startedAt:
                      description: StartedAt is when the revision was seen.
                      format: date-time
                      type: string
                    step:
                      description: Step counts the steps begun.
                      type: integer
                    strategy:
                      description: Strategy is one of canary, ab-testing or blue-green.
                      type: string
                    terms:
                      description: Terms are the release's threshold, gates and watch.
                        They are kept like the plan.
                      properties:
                        gates:
                          description: Gates are its confirm hooks.
                          items:
                            description: Gate names a gate.
                            properties:
                              name:
                                description: Name is the name of the hook or the step.
                                type: string
                              type:
                                description: Type is the hook's type, or approval
                                  for that of a step.
                                type: string
                            required:
                            - name
                            - type
                            type: object
                          type: array
                        threshold:
                          description: Threshold is the number of failed checks that
                            rolls it back.
                          type: integer
                        watchSeconds:
                          description: WatchSeconds is the length of the watch after
                            its promotion.
                          type: integer
                      required:
                      - threshold
                      type: object
                    timeline:
                      description: Timeline lists the latest changes of status.canaryWeight.
                        History does not keep it.
                      items:
                        description: WeightChange is the canary's weight from some
                          time on.
                        properties:
                          at:
                            description: At is when the weight changed.
                            format: date-time
                            type: string
                          weight:
                            description: Weight is the new weight.
                            type: integer
                        required:
                        - at
                        - weight
                        type: object
                      type: array
                    weight:
                      description: Weight is the weight of the current step.
                      type: integer
                  required:
                  - number
                  - revision
                  - startedAt
                  type: object
                type: array
              iterations:
                description: Iterations counts the steps begun in an A/B or blue/green
                  release.
                type: number
              lastAppliedSpec:
                description: LastAppliedSpec is the revision last seen or under test.
                type: string
              lastPromotedSpec:
                description: LastPromotedSpec is the revision that the primary runs.
                type: string
              lastTransitionTime:
                description: LastTransitionTime is when this status last changed.
                format: date-time
                type: string
              message:
                description: Message says in one line what is going on, or why nothing
                  is.
                type: string
              metrics:
                description: Metrics has each metric's last value beside its limits.
                items:
                  description: MetricStatus is the last check of one metric. Numbers
                    are strings, which keep infinities.
                  properties:
                    checkedAt:
                      description: CheckedAt is when it was checked.
                      format: date-time
                      type: string
                    earlier:
                      description: Earlier has the values of the checks before, oldest
                        first.
                      items:
                        description: MetricValue is a metric's value at one check.
                        properties:
                          at:
                            description: At is the time of the check.
                            format: date-time
                            type: string
                          value:
                            description: Value is what was read.
                            type: string
                        required:
                        - at
                        - value
                        type: object
                      type: array
                    effect:
                      description: 'Effect is what a result other than Passed did
                        to the release: fail, wait or pass.'
                      enum:
                      - fail
                      - wait
                      - pass
                      type: string
                    failures:
                      description: Failures counts the checks of this release that
                        the metric failed.
                      type: integer
                    max:
                      description: Max is the highest value that passes.
                      type: string
                    message:
                      description: Message says why the metric did not pass.
                      type: string
                    min:
                      description: Min is the lowest value that passes.
                      type: string
                    name:
                      description: Name is the metric's name.
                      type: string
                    query:
                      description: Query is the query as it was sent. It is shown
                        when it gave no value.
                      type: string
                    result:
                      description: Result is Passed, Breached, NoData, Error, RateLimited
                        or TooFewRequests.
                      type: string
                    value:
                      description: Value is the last value.
                      type: string
                  required:
                  - checkedAt
                  - name
                  - result
                  type: object
                type: array
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              phase:
                description: Phase is the coarse state, as Flagger names it.
                enum:
                - ""
                - Initializing
                - Initialized
                - Waiting
                - Progressing
                - WaitingPromotion
                - Promoting
                - Finalising
                - Succeeded
                - Failed
                - Terminating
                - Terminated
                type: string
              pods:
                description: Pods is the share that the canary has really reached,
                  with the provider replicas.
                properties:
                  canary:
                    description: Canary is the number of the canary's pods.
                    type: integer
                  percent:
                    description: Percent is the canary's percentage of the pods.
                    type: integer
                  total:
                    description: Total is the number on all sides.
                    type: integer
                required:
                - canary
                - percent
                - total
                type: object
              policies:
                description: Policies says what each ReleasePolicy does to this Canary.
                items:
                  type: string
                type: array
              previousSessionAffinityCookie:
                description: PreviousSessionAffinityCookie is the canary's last cookie,
                  which is being expired.
                type: string
              primarySessionAffinityCookie:
                description: PrimarySessionAffinityCookie is the primary's cookie,
                  as NAME=VALUE.
                type: string
              promoted:
                description: Promoted is the revision that the primary runs.
                properties:
                  config:
                    description: Config is a hash of the config alone.
                    type: string
                  id:
                    description: ID is a hash of the template and the config. Webhooks
                      get it as their checksum.
                    type: string
                  image:
                    description: Image lists the images of its containers.
                    type: string
                  label:
                    description: Label is the value of the pod template's label sluice.dev/release.
                    type: string
                  template:
                    description: Template is a hash of the pod template alone.
                    type: string
                required:
                - id
                type: object
              release:
                description: Release is the current or last release.
                properties:
                  actions:
                    description: Actions lists what operators did to this release.
                    items:
                      description: TakenAction is an operator's request that was carried
                        out.
                      properties:
                        at:
                          description: At is when it was done.
                          format: date-time
                          type: string
                        by:
                          description: By is the user, as the API server names them.
                          type: string
                        gate:
                          description: Gate is the gate that was approved.
                          type: string
                        reason:
                          description: Reason is the reason that the user gave.
                          type: string
                        verb:
                          description: Verb is what was asked for.
                          type: string
                      required:
                      - at
                      - verb
                      type: object
                    type: array
                  approved:
                    description: Approved lists the gates that an operator let this
                      release pass.
                    items:
                      description: Gate names a gate.
                      properties:
                        name:
                          description: Name is the name of the hook or the step.
                          type: string
                        type:
                          description: Type is the hook's type, or approval for that
                            of a step.
                          type: string
                      required:
                      - name
                      - type
                      type: object
                    type: array
                  baseline:
                    description: Baseline says that it was started with a baseline.
                    type: boolean
                  bypassed:
                    description: Bypassed lists the gates that a promote left out.
                    items:
                      description: Gate names a gate.
                      properties:
                        name:
                          description: Name is the name of the hook or the step.
                          type: string
                        type:
                          description: Type is the hook's type, or approval for that
                            of a step.
                          type: string
                      required:
                      - name
                      - type
                      type: object
                    type: array
                  compared:
                    description: Compared says what analysis.compare has seen.
                    type: string
                  emergency:
                    description: Emergency says that no policy's freeze or limit holds
                      it.
                    type: boolean
                  exposedAt:
                    description: ExposedAt is when the first step began.
                    format: date-time
                    type: string
                  failure:
                    description: Failure says why the release failed.
                    properties:
                      message:
                        description: Message is the cause in a sentence.
                        type: string
                      reason:
                        description: Reason is the cause in one word.
                        type: string
                    required:
                    - message
                    - reason
                    type: object
                  finishedAt:
                    description: FinishedAt is when the verdict was reported.
                    format: date-time
                    type: string
                  forced:
                    description: Forced is an operator's promote or promote-full that
                      is not carried out yet.
                    type: string
                  inheritedWeight:
                    description: InheritedWeight is the weight at which the release
                      was taken over from Flagger. That step may lie above maxWeight.
                    type: integer
                  lastFailedCheck:
                    description: LastFailedCheck gives the cause of the last failed
                      check.
                    type: string
                  number:
                    description: Number counts the releases of this Canary.
                    format: int64
                    type: integer
                  paused:
                    description: Paused says that an operator holds the release at
                      its step.
                    type: boolean
                  plan:
                    description: Plan is the steps that it takes. Edits of the spec
                      reach it until its verdict. History does not keep it.
                    properties:
                      interval:
                        description: Interval is the time between two checks.
                        type: string
                      steps:
                        description: Steps are taken in order. The confirm-promotion
                          gate follows the last.
                        items:
                          description: PlanStep passes a gate, scales the canary for
                            its traffic, moves that traffic, and then checks for some
                            time.
                          properties:
                            approval:
                              description: Approval holds the release at the end of
                                this step until someone runs sluice approve. Checks
                                go on.
                              type: boolean
                            approvalDeadline:
                              description: ApprovalDeadline rolls the release back
                                if no approval comes within this time. By default
                                it waits for ever.
                              type: string
                            checks:
                              description: Checks names metrics and rollout hooks.
                                One that any step names runs only at the steps that
                                do, and all others at every step.
                              items:
                                type: string
                              type: array
                            duration:
                              description: Duration is the length of the step. It
                                is checked each interval, and at its end. The default
                                is one interval.
                              type: string
                            gate:
                              description: Gate is the type of the hooks that must
                                say yes before it.
                              type: string
                            match:
                              description: Match sends the canary the requests for
                                which one entry holds, and no others.
                              items:
                                description: Condition holds for a request when all
                                  of its fields do.
                                properties:
                                  headers:
                                    additionalProperties:
                                      description: StringMatch tests a string in one
                                        way.
                                      properties:
                                        exact:
                                          description: Exact is the whole string.
                                          type: string
                                        prefix:
                                          description: Prefix is how the string starts.
                                          type: string
                                        regex:
                                          description: Regex is an RE2 expression.
                                          type: string
                                        suffix:
                                          description: Suffix is how the string ends.
                                          type: string
                                      type: object
                                    description: Headers must each match, by name.
                                    type: object
                                  queryParams:
                                    additionalProperties:
                                      description: StringMatch tests a string in one
                                        way.
                                      properties:
                                        exact:
                                          description: Exact is the whole string.
                                          type: string
                                        prefix:
                                          description: Prefix is how the string starts.
                                          type: string
                                        regex:
                                          description: Regex is an RE2 expression.
                                          type: string
                                        suffix:
                                          description: Suffix is how the string ends.
                                          type: string
                                      type: object
                                    description: QueryParams must each match, by name.
                                    type: object
                                  sourceLabels:
                                    additionalProperties:
                                      type: string
                                    description: SourceLabels are labels of the calling
                                      pod.
                                    type: object
                                type: object
                              type: array
                            mirror:
                              description: Mirror sends the canary copies of requests.
                              type: boolean
                            name:
                              description: Name is shown in status, and names the
                                step's approval. The default is step-N, counted from
                                1.
                              type: string
                            pinned:
                              description: Pinned sends the canary the requests that
                                bear analysis.canaryHeader.
                              type: boolean
                            repeats:
                              description: Repeats is how many more steps like this
                                one follow it.
                              type: integer
                            replicas:
                              description: Replicas is the least number of the canary's
                                pods at this step. With no weight or match, they get
                                no traffic.
                              type: integer
                            routed:
                              description: Routed says that the route follows its
                                weight or match. Otherwise the canary gets no requests.
                              type: boolean
                            weight:
                              description: Weight is the canary's percentage of all
                                requests.
                              type: integer
                          type: object
                        type: array
                    required:
                    - interval
                    type: object
                  promotedAt:
                    description: PromotedAt is when the primary was ready on this
                      revision.
                    format: date-time
                    type: string
                  proven:
                    description: Proven says whether it has shown the canary to be
                      no worse than the primary.
                    type: boolean
                  replaced:
                    description: Replaced is the revision that the primary ran before.
                    properties:
                      config:
                        description: Config is a hash of the config alone.
                        type: string
                      id:
                        description: ID is a hash of the template and the config.
                          Webhooks get it as their checksum.
                        type: string
                      image:
                        description: Image lists the images of its containers.
                        type: string
                      label:
                        description: Label is the value of the pod template's label
                          sluice.dev/release.
                        type: string
                      template:
                        description: Template is a hash of the pod template alone.
                        type: string
                    required:
                    - id
                    type: object
                  returnedTo:
                    description: ReturnedTo is the revision that the primary went
                      back to, after it had been promoted to this one.
                    properties:
                      config:
                        description: Config is a hash of the config alone.
                        type: string
                      id:
                        description: ID is a hash of the template and the config.
                          Webhooks get it as their checksum.
                        type: string
                      image:
                        description: Image lists the images of its containers.
                        type: string
                      label:
                        description: Label is the value of the pod template's label
                          sluice.dev/release.
                        type: string
                      template:
                        description: Template is a hash of the pod template alone.
                        type: string
                    required:
                    - id
                    type: object
                  revision:
                    description: Revision is the one under test.
                    properties:
                      config:
                        description: Config is a hash of the config alone.
                        type: string
                      id:
                        description: ID is a hash of the template and the config.
                          Webhooks get it as their checksum.
                        type: string
                      image:
                        description: Image lists the images of its containers.
                        type: string
                      label:
                        description: Label is the value of the pod template's label
                          sluice.dev/release.
                        type: string
                      template:
                        description: Template is a hash of the pod template alone.
                        type: string
                    required:
                    - id
                    type: object
                  skipped:
                    description: Skipped says that the revision was promoted without
                      analysis.
                    type: boolean
                  startedAt:
                    description: StartedAt is when the revision was seen.
                    format: date-time
                    type: string
                  step:
                    description: Step counts the steps begun.
                    type: integer
                  strategy:
                    description: Strategy is one of canary, ab-testing or blue-green.
                    type: string
                  terms:
                    description: Terms are the release's threshold, gates and watch.
                      They are kept like the plan.
                    properties:
                      gates:
                        description: Gates are its confirm hooks.
                        items:
                          description: Gate names a gate.
                          properties:
                            name:
                              description: Name is the name of the hook or the step.
                              type: string
                            type:
                              description: Type is the hook's type, or approval for
                                that of a step.
                              type: string
                          required:
                          - name
                          - type
                          type: object
                        type: array
                      threshold:
                        description: Threshold is the number of failed checks that
                          rolls it back.
                        type: integer
                      watchSeconds:
                        description: WatchSeconds is the length of the watch after
                          its promotion.
                        type: integer
                    required:
                    - threshold
                    type: object
                  timeline:
                    description: Timeline lists the latest changes of status.canaryWeight.
                      History does not keep it.
                    items:
                      description: WeightChange is the canary's weight from some time
                        on.
                      properties:
                        at:
                          description: At is when the weight changed.
                          format: date-time
                          type: string
                        weight:
                          description: Weight is the new weight.
                          type: integer
                      required:
                      - at
                      - weight
                      type: object
                    type: array
                  weight:
                    description: Weight is the weight of the current step.
                    type: integer
                required:
                - number
                - revision
                - startedAt
                type: object
              sessionAffinityCookie:
                description: SessionAffinityCookie is the canary's cookie, as NAME=VALUE.
                type: string
              state:
                description: State is the controller's own record. Do not edit it.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              surroundings:
                description: 'Surroundings lists what Sluice has carried over to the
                  primary: Services that follow it, copied policies and rewritten
                  queries.'
                items:
                  type: string
                type: array
              trackedConfigs:
                additionalProperties:
                  type: string
                description: TrackedConfigs has a checksum for each ConfigMap and
                  Secret that the target uses.
                type: object
              waiting:
                description: Waiting says what the Canary waits for.
                properties:
                  gate:
                    description: Gate is the name of the closed gate.
                    type: string
                  gateType:
                    description: 'GateType is that gate''s type: a hook''s, or approval.'
                    type: string
                  message:
                    description: Message is the cause in a sentence.
                    type: string
                  position:
                    description: Position is the release's place in its queue, from
                      1.
                    type: integer
                  reason:
                    description: Reason is the cause in one word.
                    type: string
                  since:
                    description: Since is when the wait began.
                    format: date-time
                    type: string
                  until:
                    description: Until is when the wait ends at the latest. A gate
                      without a deadline has no such time.
                    format: date-time
                    type: string
                required:
                - message
                - reason
                - since
                type: object
              warnings:
                description: Warnings are about parts of the spec that may not do
                  what was meant.
                items:
                  type: string
                type: array
              waves:
                description: Waves has an entry for each of analysis.after.
                items:
                  description: WaveStatus is one entry of analysis.after, for the
                    current or last release.
                  properties:
                    message:
                      description: Message says why.
                      type: string
                    name:
                      description: Name is such as eu/staging/web.
                      type: string
                    state:
                      description: State is Waiting, Soaking, Failed, Unreachable,
                        Passed, NotNeeded or Bypassed.
                      type: string
                    until:
                      description: Until is the end of the soak.
                      format: date-time
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  # Served only so that an old manifest gets the cure, and not "no matches for kind".
  - name: v1alpha3
    served: true
    storage: false
    deprecated: true
    deprecationWarning: flagger.app/v1alpha3 is retired; use flagger.app/v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
        x-kubernetes-validations:
        - rule: "false"
          message: "flagger.app/v1alpha3 is retired: set apiVersion to flagger.app/v1beta1 and rename spec.canaryAnalysis to spec.analysis"
