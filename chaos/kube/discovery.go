package kube

import (
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
)

// discover serves the form of discovery that is not aggregated, which every
// client falls back to.
func (c *Cluster) discover(path string, gv schema.GroupVersion) (*http.Response, error) {
	path = strings.Trim(path, "/")
	switch first, _, _ := strings.Cut(path, "/"); first {
	case "healthz", "livez", "readyz":
		return respondBytes(http.StatusOK, []byte("ok")), nil
	case "", "openapi", "metrics", "openid", ".well-known", "debug":
		return nil, notSimulated("the path /" + path)
	}
	switch path {
	case "version":
		return respondJSON(http.StatusOK, version.Info{Major: "1", Minor: "34", GitVersion: "v1.34.0+simulated"}), nil
	case "api":
		return respondJSON(http.StatusOK, metav1.APIVersions{TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"}}), nil
	case "apis":
		return respondJSON(http.StatusOK, metav1.APIGroupList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIGroupList"}, Groups: c.groups()}), nil
	}
	if gv.Empty() {
		return c.discoverGroup(path)
	}
	list := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: gv.String()}
	for _, r := range c.resources {
		if r.GroupVersion() == gv && !r.is(unserved) {
			list.APIResources = append(list.APIResources, r.discovery()...)
		}
	}
	if list.APIResources == nil {
		return nil, notFound("the simulated cluster does not serve /" + path)
	}
	return respondJSON(http.StatusOK, list), nil
}

func (c *Cluster) discoverGroup(path string) (*http.Response, error) {
	for _, group := range c.groups() {
		if path == "apis/"+group.Name {
			group.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "APIGroup"}
			return respondJSON(http.StatusOK, group), nil
		}
	}
	return nil, notFound("the simulated cluster does not serve /" + path)
}

func (c *Cluster) groups() (groups []metav1.APIGroup) {
	for _, r := range c.resources {
		v := metav1.GroupVersionForDiscovery{GroupVersion: r.GroupVersion().String(), Version: r.Version}
		switch i := slices.IndexFunc(groups, func(g metav1.APIGroup) bool { return g.Name == r.Group }); {
		case r.Group == "" || r.is(unserved):
		case i < 0:
			groups = append(groups, metav1.APIGroup{Name: r.Group, Versions: []metav1.GroupVersionForDiscovery{v}})
		case !slices.Contains(groups[i].Versions, v):
			groups[i].Versions = append(groups[i].Versions, v)
		}
	}
	for i, g := range groups {
		slices.SortFunc(g.Versions, func(a, b metav1.GroupVersionForDiscovery) int {
			return version.CompareKubeAwareVersionStrings(b.Version, a.Version)
		})
		groups[i].PreferredVersion = g.Versions[0]
	}
	return groups
}

func (r *resource) discovery() []metav1.APIResource {
	found := []metav1.APIResource{{
		Name: r.plural, SingularName: strings.ToLower(r.Kind), Kind: r.Kind, Namespaced: !r.is(clusterScoped),
		Verbs: []string{"create", "delete", "get", "list", "patch", "update", "watch"},
	}}
	if r != namespaces {
		found[0].Verbs = append(found[0].Verbs, "deletecollection")
	}
	if r.is(review) {
		found[0].Verbs = []string{"create"}
	}
	if r.is(custom) {
		names := r.definition.Spec.Names
		found[0].SingularName, found[0].ShortNames, found[0].Categories = names.Singular, names.ShortNames, names.Categories
	}
	if r.is(hasScale) {
		found = append(found, metav1.APIResource{
			Name: r.plural + "/scale", Group: scaleKind.Group, Version: scaleKind.Version, Kind: scaleKind.Kind,
			Namespaced: !r.is(clusterScoped), Verbs: []string{"get", "patch", "update"},
		})
	}
	if r.is(hasStatus) {
		found = append(found, metav1.APIResource{
			Name: r.plural + "/status", Kind: r.Kind, Namespaced: !r.is(clusterScoped), Verbs: []string{"get", "patch", "update"},
		})
	}
	return found
}
