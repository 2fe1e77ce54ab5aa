package clustersuite

import (
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func accounts(p *probe) {
	pod := &corev1.Pod{ObjectMeta: named("a"), Spec: podSpec}
	pod.Spec.ServiceAccountName = "missing"
	refused("a missing ServiceAccount", metav1.StatusReasonForbidden, errorOf(p.pods.Create(p.ctx, pod, create)))
	pod.Spec.ServiceAccountName = ""
	account := must(p.pods.Create(p.ctx, pod, create)).Spec.ServiceAccountName
	want(account == "default", "a pod that names no ServiceAccount has %q", account)

	all := p.collection("v1", "ServiceAccount")
	ok(all.Delete(p.ctx, "default", remove))
	p.eventually("the default ServiceAccount is back", func() bool { return !all.gone("default") })
}

func immutableFields(p *probe) {
	leases := p.collection("coordination.k8s.io/v1", "Lease")
	must(leases.add("a", `spec: {}`))
	refused("a Lease with no version", metav1.StatusReasonInvalid, errorOf(leases.Update(p.ctx, leases.object("a", `spec: {holderIdentity: me}`), update)))

	must(p.pods.Create(p.ctx, &corev1.Pod{ObjectMeta: named("a"), Spec: podSpec}, create))
	change := func(container string) error {
		patch := `{"spec":{"containers":[{"name":"main",` + container + `}]}}`
		return errorOf(p.pods.Patch(p.ctx, "a", types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{}))
	}
	refused("a pod's environment", metav1.StatusReasonInvalid, change(`"env":[{"name":"A"}]`))
	ok(change(`"image":"example.invalid/other"`))

	for _, kind := range []string{"ConfigMap", "Secret"} {
		all := p.collection("v1", kind)
		must(all.add("a", `{immutable: true, data: {k: AAAA}}`))
		refused("an immutable "+kind, metav1.StatusReasonInvalid, errorOf(all.merge("a", `data: {k: BBBB}`)))
		refused("an immutable "+kind, metav1.StatusReasonInvalid, errorOf(all.merge("a", `immutable: false`)))
		must(all.merge("a", `metadata: {labels: {k: v}}`))
		refused("a bad key", metav1.StatusReasonInvalid, errorOf(all.add("b", `data: {a/b: AAAA}`)))
	}

	bindings := p.collection("rbac.authorization.k8s.io/v1", "RoleBinding")
	has("a new binding", must(bindings.add("a", `roleRef: {kind: Role, name: a}`)), "roleRef.apiGroup", "rbac.authorization.k8s.io")
	refused("a binding's role", metav1.StatusReasonInvalid, errorOf(bindings.merge("a", `roleRef: {name: b}`)))
}

func createByUpdate(p *probe) {
	roles, configs := p.collection("rbac.authorization.k8s.io/v1", "Role"), p.collection("v1", "ConfigMap")
	role := must(roles.Update(p.ctx, roles.object("a", `rules: []`), update))
	ok(roles.Delete(p.ctx, "a", remove))
	refused("an update of a deleted Role", metav1.StatusReasonConflict, errorOf(roles.Update(p.ctx, role, update)))
	refused("an update of a missing ConfigMap", metav1.StatusReasonNotFound, errorOf(configs.Update(p.ctx, configs.object("a", `data: {}`), update)))
}

func eventsInTwoGroups(p *probe) {
	core, newer := p.collection("v1", "Event"), p.collection("events.k8s.io/v1", "Event")
	about := `{kind: Pod, name: a, namespace: ` + p.namespace + `}`
	must(core.add("a", `{message: hello, involvedObject: `+about+`}`))
	has("a core Event", newer.read("a"), "note", "hello")
	has("a core Event", newer.read("a"), "regarding", about)
	must(newer.add("b", `{note: again, regarding: `+about+`, eventTime: "2020-01-01T00:00:00.000000Z",
  type: Normal, reason: Seen, action: Look, reportingController: example.com/suite, reportingInstance: one}`))
	has("a newer Event", core.read("b"), "message", "again")
}

func reviews(p *probe) {
	access := must(p.AuthorizationV1().SelfSubjectAccessReviews().Create(p.ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "list", Resource: "pods"}},
	}, create))
	want(access.Status.Allowed, "an administrator may not list pods")
	token := must(p.AuthenticationV1().TokenReviews().Create(p.ctx, &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: "made-up"}}, create))
	want(!token.Status.Authenticated, "a made-up token is authenticated")
}

func dryRun(p *probe) {
	widgets, dry := p.widgets(), []string{metav1.DryRunAll}
	w := must(widgets.Create(p.ctx, widgets.object("a", `spec: {colour: red}`), metav1.CreateOptions{DryRun: dry}))
	has("a dry create", w, "spec.size", "1")
	want(widgets.gone("a"), "a dry create was stored")
	stored := must(widgets.add("a", `spec: {colour: red}`))
	blue := widgets.object("a", `spec: {colour: blue}`)
	has("a dry apply", must(widgets.Apply(p.ctx, "a", blue, metav1.ApplyOptions{FieldManager: "one", Force: true, DryRun: dry})), "spec.colour", "blue")
	ok(widgets.Delete(p.ctx, "a", metav1.DeleteOptions{DryRun: dry}))
	want(widgets.read("a").GetResourceVersion() == stored.GetResourceVersion(), "a dry run changed the object")
}

func strictFields(p *probe) {
	const strict = metav1.FieldValidationStrict
	for _, all := range []collection{p.widgets(), p.collection("v1", "ConfigMap")} {
		for fields, path := range map[string]string{`stray: 1`: `"stray"`, `metadata: {stray: 1}`: `"metadata.stray"`} {
			err := errorOf(all.Create(p.ctx, all.object("a", fields), metav1.CreateOptions{FieldValidation: strict}))
			want(apierrors.IsBadRequest(err) && strings.Contains(err.Error(), path), "a %s with %s got the error %v", all.kind.Kind, fields, err)
		}
		must(all.Create(p.ctx, all.object("a", `{}`), metav1.CreateOptions{FieldValidation: strict}))
		refused("a strict patch", metav1.StatusReasonInvalid,
			errorOf(all.Patch(p.ctx, "a", types.MergePatchType, []byte(`{"stray":1}`), metav1.PatchOptions{FieldValidation: strict})))
	}
}

func pastList(p *probe) {
	opts := ours
	opts.ResourceVersion, opts.ResourceVersionMatch = p.add(named("a")).ResourceVersion, metav1.ResourceVersionMatchExact
	ok(p.configMaps.Delete(p.ctx, "a", remove))
	p.add(named("b"))
	items := must(p.configMaps.List(p.ctx, opts)).Items
	want(len(items) == 1 && items[0].Name == "a", "a list at a past version has %v", items)
}
