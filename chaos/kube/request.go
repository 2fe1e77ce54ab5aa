package kube

import (
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A route is what the method and URL of a request say.
type route struct {
	verb string // "" unless it is for a resource
	schema.GroupVersion
	namespace, plural, name, subresource string
}

// Describe says what a request to the API server does, such as "create pods",
// "watch namespaces" or "update widgets/status". It returns "" for discovery.
func Describe(req *http.Request) string {
	r := parseRoute(req)
	switch {
	case r.verb == "":
		return ""
	case r.subresource != "":
		return r.verb + " " + r.plural + "/" + r.subresource
	}
	return r.verb + " " + r.plural
}

func parseRoute(req *http.Request) (r route) {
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
		r.namespace, parts = parts[1], parts[2:]
	}
	if len(parts) == 0 {
		return r
	}
	r.plural = parts[0]
	if len(parts) > 1 {
		r.name, r.subresource = parts[1], strings.Join(parts[2:], "/")
	}
	r.verb = verb(req, r.name != "")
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
