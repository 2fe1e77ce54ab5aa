package kube

import (
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/shakedown/shakedown/chaos/internal/apiroute"
)

// A Feature is a part of Kubernetes that a [Cluster] lacks, although it stores the objects
// that call for it.
type Feature string

// The features. Each value is the name of its constant.
const (
	// CELRules are a CRD's x-kubernetes-validations.
	CELRules Feature = "CELRules"
	// AdmissionWebhooks are both the mutating and the validating ones.
	AdmissionWebhooks Feature = "AdmissionWebhooks"
	// AdmissionPolicies are ValidatingAdmissionPolicies.
	AdmissionPolicies Feature = "AdmissionPolicies"
	// CronJobs make no Jobs, and get no status.
	CronJobs Feature = "CronJobs"
	// Autoscalers are HorizontalPodAutoscalers, which scale nothing and get no status.
	Autoscalers Feature = "Autoscalers"
)

// A SkippedCheck is one that a real cluster would have made of a write.
type SkippedCheck struct {
	Feature Feature
	// What names the rule, the webhook or the policy.
	What string
}

// An admission is a write, as a webhook's or a policy's rules see it.
type admission struct {
	*entry
	before      revision
	operation   admissionv1.OperationType
	subresource string
	// inNamespace has the labels that a namespace selector tests, and is nil if none applies.
	inNamespace object
}

// skippedChecks is called as a write is stored. Of the controllers' writes it covers only
// creations and deletions, since the rest are nearly all to a status.
func (c *Cluster) skippedChecks(e *entry, how watch.EventType, before revision) (skipped []SkippedCheck) {
	a := admission{entry: e, before: before, operation: operationOf(e, how, before)}
	version := e.res.Version
	if c.request != nil {
		route := apiroute.Parse(c.request)
		a.subresource, version = route.Subresource, route.Version
	} else if a.operation == admissionv1.Update {
		return nil
	}
	if e.res == namespaces {
		a.inNamespace = e.object
	} else if ns := c.objects[key{namespaces, "", e.namespace}]; ns != nil {
		a.inNamespace = ns.object
	}
	if rule := a.celRule(version); rule != "" {
		skipped = append(skipped, SkippedCheck{CELRules, "the CEL rule " + rule})
	}
	if e.res.Group != admissionv1.GroupName { // which no webhook or policy may hold up
		for _, config := range c.byNamespace[""] {
			skipped = append(skipped, c.matchingChecks(a, config)...)
		}
	}
	return skipped
}

func operationOf(e *entry, how watch.EventType, before revision) admissionv1.OperationType {
	switch {
	case how == watch.Added:
		return admissionv1.Create
	case before.GetDeletionTimestamp() == nil && (how == watch.Deleted || e.GetDeletionTimestamp() != nil):
		return admissionv1.Delete
	}
	return admissionv1.Update
}

func (a admission) celRule(version string) string {
	after, custom := a.object.(*unstructured.Unstructured)
	if !custom || a.operation == admissionv1.Delete || a.res.definition.Schemas[version] == nil {
		return ""
	}
	var before map[string]any
	if old, ok := a.before.object.(*unstructured.Unstructured); ok {
		before = old.Object
	}
	return a.res.definition.Schemas[version].RuleFor(before, after.Object)
}

// matchingChecks takes every matchCondition to be true, since those are CEL too.
func (c *Cluster) matchingChecks(a admission, config *entry) (matching []SkippedCheck) {
	webhook := func(name string, rules []admissionv1.RuleWithOperations, namespaceSelector, objectSelector *metav1.LabelSelector) {
		if slices.ContainsFunc(rules, a.matchesRule) && a.matchesSelectors(namespaceSelector, objectSelector) {
			matching = append(matching, SkippedCheck{AdmissionWebhooks, fmt.Sprintf("the webhook %s of %s %s", name, config.res.Kind, config.name)})
		}
	}
	switch o := config.object.(type) {
	case *admissionv1.MutatingWebhookConfiguration:
		for _, hook := range o.Webhooks {
			webhook(hook.Name, hook.Rules, hook.NamespaceSelector, hook.ObjectSelector)
		}
	case *admissionv1.ValidatingWebhookConfiguration:
		for _, hook := range o.Webhooks {
			webhook(hook.Name, hook.Rules, hook.NamespaceSelector, hook.ObjectSelector)
		}
	case *admissionv1.ValidatingAdmissionPolicyBinding:
		policy := c.objects[key{admissionPolicies, "", o.Spec.PolicyName}]
		if policy != nil && slices.Contains(o.Spec.ValidationActions, admissionv1.Deny) && a.matchesResources(o.Spec.MatchResources) &&
			a.matchesResources(policy.object.(*admissionv1.ValidatingAdmissionPolicy).Spec.MatchConstraints) {
			matching = append(matching, SkippedCheck{AdmissionPolicies, "the ValidatingAdmissionPolicy " + policy.name})
		}
	}
	return matching
}

func (a admission) matchesResources(m *admissionv1.MatchResources) bool {
	matches := func(rule admissionv1.NamedRuleWithOperations) bool {
		return a.matchesRule(rule.RuleWithOperations) && (len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, a.name))
	}
	return m == nil || a.matchesSelectors(m.NamespaceSelector, m.ObjectSelector) &&
		(len(m.ResourceRules) == 0 || slices.ContainsFunc(m.ResourceRules, matches)) && !slices.ContainsFunc(m.ExcludeResourceRules, matches)
}

// matchesRule ignores versions, as the default matchPolicy does for those that are served.
func (a admission) matchesRule(rule admissionv1.RuleWithOperations) bool {
	scope := admissionv1.NamespacedScope
	if a.res.is(clusterScoped) {
		scope = admissionv1.ClusterScope
	}
	return listed(scope, ptr.Deref(rule.Scope, admissionv1.AllScopes)) && listed(a.operation, rule.Operations...) && listed(a.res.Group, rule.APIGroups...) &&
		slices.ContainsFunc(rule.Resources, func(pattern string) bool {
			plural, subresource, _ := strings.Cut(pattern, "/")
			return listed(a.res.plural, plural) && listed(a.subresource, subresource)
		})
}

func listed[T ~string](value T, patterns ...T) bool {
	return slices.Contains(patterns, value) || slices.Contains(patterns, "*")
}

func (a admission) matchesSelectors(namespaceSelector, objectSelector *metav1.LabelSelector) bool {
	return (a.inNamespace == nil || selects(namespaceSelector, a.inNamespace)) &&
		(selects(objectSelector, a.object) || a.before.object != nil && selects(objectSelector, a.before.object))
}

// selects takes a selector that is absent or invalid to select everything.
func selects(selector *metav1.LabelSelector, o object) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return selector == nil || err != nil || parsed.Matches(labels.Set(o.GetLabels()))
}
