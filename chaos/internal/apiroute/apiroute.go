// Package apiroute reads the method and URL of a request to a Kubernetes API server.
package apiroute

import (
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Route is what the method and URL of a request say.
type Route struct {
	Verb string // "" unless it is for a resource
	schema.GroupVersion
	Namespace, Plural, Name, Subresource string
}

// Describe says what a request to the API server does, such as "create pods",
// "watch namespaces" or "update widgets/status". It returns "" for discovery.
func Describe(req *http.Request) string { return Parse(req).Describe() }

// Describe is the function of that name, for a request that has been parsed.
func (r Route) Describe() string {
	switch {
	case r.Verb == "":
		return ""
	case r.Subresource != "":
		return r.Verb + " " + r.Plural + "/" + r.Subresource
	}
	return r.Verb + " " + r.Plural
}

// Parse returns the route of req.
func Parse(req *http.Request) (r Route) {
	parts := strings.Split(strings.Trim(req.URL.Path, "/"), "/")
	switch {
	case parts[0] == "api" && len(parts) >= 2:
		r.Version, parts = parts[1], parts[2:]
	case parts[0] == "apis" && len(parts) >= 3:
		r.Group, r.Version, parts = parts[1], parts[2], parts[3:]
	default:
		return r
	}
	if len(parts) >= 3 && parts[0] == "namespaces" && parts[2] != "status" && parts[2] != "finalize" {
		r.Namespace, parts = parts[1], parts[2:]
	}
	if len(parts) == 0 {
		return r
	}
	r.Plural = parts[0]
	if len(parts) > 1 {
		r.Name, r.Subresource = parts[1], strings.Join(parts[2:], "/")
	}
	r.Verb = verb(req, r.Name != "")
	return r
}

func verb(req *http.Request, named bool) string {
	switch method := req.Method; {
	case method == http.MethodPost:
		return "create"
	case method == http.MethodPut:
		return "update"
	case method == http.MethodDelete && !named:
		return "deletecollection"
	case method != http.MethodGet && method != "":
		return strings.ToLower(method)
	case named:
		return "get"
	}
	if watch := req.URL.Query().Get("watch"); watch == "true" || watch == "1" {
		return "watch"
	}
	return "list"
}
