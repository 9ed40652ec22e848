---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: releasepolicies.sluice.dev
spec:
  group: sluice.dev
  names:
    kind: ReleasePolicy
    listKind: ReleasePolicyList
    plural: releasepolicies
    singular: releasepolicy
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ReleasePolicy sets rules for the releases of many Canaries.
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
            description: Spec has the rules.
            properties:
              checks:
                description: Checks are added to those of each Canary.
                properties:
                  metrics:
                    description: Metrics are as in a Canary. A templateRef needs its
                      namespace.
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
                  webhooks:
                    description: Webhooks are as in a Canary. Each is named POLICY/NAME
                      there.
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
                type: object
              defaults:
                description: Defaults fill in what a Canary's analysis leaves out.
                  Of two policies, the first by name wins.
                properties:
                  alerts:
                    description: Alerts are for a Canary that has none.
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
                  interval:
                    description: Interval is the time between checks.
                    type: string
                  metrics:
                    description: Metrics are for a Canary that has none.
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
                  stepWeights:
                    description: StepWeights are for a Canary that gives no weights,
                      steps or iterations.
                    items:
                      type: integer
                    type: array
                  threshold:
                    description: Threshold is the number of failed checks that rolls
                      back.
                    type: integer
                  windows:
                    description: Windows are for a Canary that has none.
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
              freezes:
                description: Freezes are times in which no release starts, takes a
                  step or begins its promotion.
                items:
                  description: Freeze is a time without releases.
                  properties:
                    from:
                      description: From is its first day, such as 2027-12-20, or a
                        time such as 2027-12-20T18:00:00+01:00.
                      pattern: ^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d))?$
                      type: string
                    reason:
                      description: Reason is shown in the status of each Canary that
                        waits.
                      maxLength: 200
                      type: string
                    timeZone:
                      description: TimeZone is the zone of the days, such as Europe/Berlin.
                        The default is UTC.
                      type: string
                    until:
                      description: Until is its last day, or the time at which it
                        ends.
                      pattern: ^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d))?$
                      type: string
                  required:
                  - from
                  - until
                  type: object
                maxItems: 64
                type: array
              limits:
                description: Limits bound what a Canary and its operators may do.
                properties:
                  allowForce:
                    description: AllowForce, if false, refuses sluice promote.
                    type: boolean
                  allowSkipAnalysis:
                    description: AllowSkipAnalysis, if false, refuses a Canary that
                      sets skipAnalysis.
                    type: boolean
                  maxFirstWeight:
                    description: MaxFirstWeight refuses a Canary whose first traffic
                      is more than this percentage.
                    maximum: 100
                    minimum: 1
                    type: integer
                  minDuration:
                    description: MinDuration holds the promotion until so long after
                      the first step began.
                    type: string
                type: object
              namespaceSelector:
                description: NamespaceSelector picks by the labels of the Canary's
                  namespace. By default it picks all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              selector:
                description: Selector picks by the Canary's own labels, which its
                  owner can change. By default it picks all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
