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
	switch strings.Trim(path, "/") {
	case "version":
		return respondJSON(http.StatusOK, version.Info{Major: "1", Minor: "34", GitVersion: "v1.34.0+simulated"}), nil
	case "healthz", "livez", "readyz":
		return respondBytes(http.StatusOK, []byte("ok")), nil
	case "api":
		return respondJSON(http.StatusOK, metav1.APIVersions{TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"}}), nil
	case "apis":
		return respondJSON(http.StatusOK, metav1.APIGroupList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIGroupList"}, Groups: c.groups()}), nil
	}
	list := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: gv.String()}
	for _, r := range c.resources {
		if r.GroupVersion() == gv {
			list.APIResources = append(list.APIResources, r.discovery()...)
		}
	}
	if list.APIResources == nil {
		return nil, failure(http.StatusNotFound, metav1.StatusReasonNotFound, "the simulated cluster does not serve "+path)
	}
	return respondJSON(http.StatusOK, list), nil
}

func (c *Cluster) groups() (groups []metav1.APIGroup) {
	for _, r := range c.resources {
		v := metav1.GroupVersionForDiscovery{GroupVersion: r.GroupVersion().String(), Version: r.Version}
		switch i := slices.IndexFunc(groups, func(g metav1.APIGroup) bool { return g.Name == r.Group }); {
		case r.Group == "":
		case i < 0:
			groups = append(groups, metav1.APIGroup{Name: r.Group, Versions: []metav1.GroupVersionForDiscovery{v}, PreferredVersion: v})
		case !slices.Contains(groups[i].Versions, v):
			groups[i].Versions = append(groups[i].Versions, v)
		}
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
	if r.is(hasStatus) {
		found = append(found, metav1.APIResource{
			Name: r.plural + "/status", Kind: r.Kind, Namespaced: !r.is(clusterScoped), Verbs: []string{"get", "patch", "update"},
		})
	}
	return found
}
