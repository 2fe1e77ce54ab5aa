package kube

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/shakedown/shakedown/internal/apiroute"
)

// maxBody is the real API server's limit.
const maxBody = 3 << 20

// A call is a request for a resource that the cluster has.
type call struct {
	key
	req          *http.Request
	query        url.Values
	body         []byte
	mediaType    string
	status       bool // it is for the status subresource
	metadataOnly bool
}

// RoundTrip serves a request on the caller's goroutine. The body of a watch
// streams, and ends with the request's context.
func (c *Cluster) RoundTrip(req *http.Request) (*http.Response, error) {
	body, err := readBody(req)
	if err != nil {
		return nil, err
	}
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	if c.invalid != nil {
		return nil, c.invalid
	}
	c.mu.Lock()
	defer c.unlock()
	if c.closed {
		return nil, refused(req.URL.Host)
	}
	c.request = req
	resp, err := c.serve(req, body)
	c.request = nil
	if err != nil {
		c.reportUnsupported(req, err)
		status := statusOf(err)
		resp = respondJSON(int(status.Code), status)
	}
	resp.Request = req
	return resp, nil
}

func readBody(req *http.Request) ([]byte, error) {
	if req.Body == nil {
		return nil, nil
	}
	defer func() { _ = req.Body.Close() }()
	return io.ReadAll(io.LimitReader(req.Body, maxBody+1))
}

func (c *Cluster) serve(req *http.Request, body []byte) (*http.Response, error) {
	r := apiroute.Parse(req)
	if r.Verb == "" {
		return c.discover(req.URL.Path, r.GroupVersion)
	}
	res := c.resourceAt(r.WithResource(r.Plural))
	if res == nil {
		return nil, failure(http.StatusNotFound, metav1.StatusReasonNotFound,
			fmt.Sprintf("the simulated cluster has no %s in %s; a custom resource must be listed in CRDs", r.Plural, r.GroupVersion))
	}
	in := &call{
		key: key{res, r.Namespace, r.Name}, req: req, query: req.URL.Query(), body: body,
		status:       r.Subresource == "status",
		metadataOnly: strings.Contains(req.Header.Get("Accept"), "as=PartialObjectMetadata"),
	}
	in.mediaType, _, _ = mime.ParseMediaType(req.Header.Get("Content-Type"))
	if err := in.check(r); err != nil {
		return nil, err
	}
	switch named := r.Name != ""; {
	case r.Verb == "list":
		return c.serveList(in)
	case r.Verb == "watch":
		return c.serveWatch(in)
	case r.Verb == "get":
		e, err := c.get(in.key)
		return in.respond(http.StatusOK, e, err)
	case r.Verb == "create" && !named:
		return c.serveCreate(in)
	case r.Verb == "update" && named:
		return c.serveUpdate(in)
	case r.Verb == "patch" && named:
		return c.servePatch(in)
	case r.Verb == "delete" && !in.status:
		return c.serveDelete(in)
	case r.Verb == "deletecollection" && res != namespaces:
		return c.serveDeleteCollection(in)
	}
	return nil, apierrors.NewMethodNotSupported(res.name(), r.Verb)
}

func (c *Cluster) resourceAt(at schema.GroupVersionResource) *resource {
	for _, r := range c.resources {
		if r.plural == at.Resource && r.GroupVersion() == at.GroupVersion() {
			return r
		}
	}
	return nil
}

// check refuses what no verb would serve.
func (in *call) check(r apiroute.Route) error {
	everywhere := r.Verb == "list" || r.Verb == "watch"
	switch scoped := !in.res.is(clusterScoped); {
	case len(in.body) > maxBody:
		return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("limit is %d", maxBody))
	case !scoped && r.Namespace != "":
		return failure(http.StatusNotFound, metav1.StatusReasonNotFound, r.Plural+" are not in a namespace")
	case scoped && r.Namespace == "" && !everywhere:
		return failure(http.StatusNotFound, metav1.StatusReasonNotFound, r.Plural+" are in a namespace, and none was given")
	case in.status && !in.res.is(hasStatus):
		return failure(http.StatusNotFound, metav1.StatusReasonNotFound, r.Plural+" have no status")
	case r.Subresource != "" && !in.status:
		return notSimulated(r.Plural + "/" + r.Subresource)
	case in.query.Has("dryRun"):
		return notSimulated("a dry run")
	case in.query.Get("fieldValidation") == metav1.FieldValidationStrict:
		return notSimulated("strict field validation")
	}
	return nil
}

// decode reads an object, and checks that it is the one that the URL names.
func (in *call) decode(data []byte) (object, error) {
	decoded, kind, err := scheme.Codecs.UniversalDeserializer().Decode(data, &in.res.GroupVersionKind, in.res.empty())
	if err != nil {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the body is not a %s: %v", in.res.Kind, err))
	}
	o, ok := decoded.(object)
	switch {
	case !ok || *kind != in.res.GroupVersionKind:
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the body is a %s, not a %s", kind, in.res.GroupVersionKind))
	case in.name != "" && o.GetName() != in.name:
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the object is named %q, but the URL names %q", o.GetName(), in.name))
	case in.namespace != "" && o.GetNamespace() != "" && o.GetNamespace() != in.namespace:
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the object is in namespace %q, but the URL names %q", o.GetNamespace(), in.namespace))
	}
	o.SetNamespace(in.namespace)
	return o, nil
}

func (c *Cluster) serveCreate(in *call) (*http.Response, error) {
	o, err := in.decode(in.body)
	if err != nil {
		return nil, err
	}
	e, err := c.create(in.res, o)
	return in.respond(http.StatusCreated, e, err)
}

func (c *Cluster) serveUpdate(in *call) (*http.Response, error) {
	e, err := c.get(in.key)
	if err != nil {
		return nil, err
	}
	return c.overwrite(in, e, in.body)
}

// overwrite ends an update or a patch.
func (c *Cluster) overwrite(in *call, e *entry, data []byte) (*http.Response, error) {
	o, err := in.decode(data)
	if err != nil {
		return nil, err
	}
	return in.respond(http.StatusOK, e, c.update(e, o, in.status))
}

func (c *Cluster) serveDelete(in *call) (*http.Response, error) {
	e, err := c.get(in.key)
	if err != nil {
		return nil, err
	}
	return in.respond(http.StatusOK, e, c.deleteFor(in, e))
}

func (c *Cluster) serveDeleteCollection(in *call) (*http.Response, error) {
	_, f, err := in.listOptions()
	if err != nil {
		return nil, err
	}
	matched := c.matching(f)
	for _, e := range matched {
		if err := c.deleteFor(in, e); err != nil {
			return nil, err
		}
	}
	return in.respondList(revisions(matched), metav1.ListMeta{ResourceVersion: formatVersion(c.version)}), nil
}

func (c *Cluster) deleteFor(in *call, e *entry) error {
	opts, err := in.deleteOptions()
	if err != nil {
		return err
	}
	if err := checkPreconditions(e, opts.Preconditions); err != nil {
		return err
	}
	if err := checkDeletable(e); err != nil {
		return err
	}
	c.delete(e, opts)
	return nil
}

func (in *call) deleteOptions() (opts metav1.DeleteOptions, err error) {
	if len(in.body) > 0 {
		err = decodeDeleteOptions(in.body, &opts)
	} else {
		err = metav1.Convert_url_Values_To_v1_DeleteOptions(&in.query, &opts, nil)
	}
	switch errs := metavalidation.ValidateDeleteOptions(&opts); {
	case err != nil:
		return opts, apierrors.NewBadRequest("the delete options cannot be read: " + err.Error())
	case len(errs) > 0:
		return opts, apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: "DeleteOptions"}, "", errs)
	case len(opts.DryRun) > 0:
		return opts, notSimulated("a dry run")
	case opts.OrphanDependents != nil: //nolint:staticcheck // It is refused because it is deprecated.
		return opts, notSimulated("orphanDependents, which propagationPolicy replaces,")
	}
	return opts, nil
}

// decodeDeleteOptions ignores the API version, which clients set to that of the resource.
func decodeDeleteOptions(body []byte, opts *metav1.DeleteOptions) error {
	if json.Valid(body) {
		return json.Unmarshal(body, opts)
	}
	_, _, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, opts)
	return err
}
