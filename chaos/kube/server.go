package kube

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/shakedown/shakedown/chaos/internal/apiroute"
)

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
	if r.Plural == "watch" {
		return nil, notSimulated("a watch by its deprecated path")
	}
	res := c.resourceAt(r.WithResource(r.Plural))
	if res == nil {
		return nil, notFound(fmt.Sprintf("the simulated cluster has no %s in %s; a custom resource must be listed in CRDs", r.Plural, r.GroupVersion))
	}
	if res == definitions {
		c.listDefinitions()
	}
	in := newCall(req, body, r, res)
	if err := in.check(); err != nil {
		return nil, err
	}
	switch named := r.Name != ""; {
	case res.is(review) && r.Verb == "create":
		return in.serveReview()
	case res.is(review):
	case r.Subresource == "scale":
		return c.serveScale(in)
	case r.Verb == "list":
		return c.serveList(in)
	case r.Verb == "watch":
		return c.serveWatch(in)
	case r.Verb == "get":
		return c.serveGet(in)
	case r.Verb == "create" && !named:
		return c.serveCreate(in)
	case r.Verb == "update" && named:
		return c.serveUpdate(in)
	case r.Verb == "patch" && named:
		return c.servePatch(in)
	case r.Verb == "delete" && r.Subresource == "":
		return c.serveDelete(in)
	case r.Verb == "deletecollection" && res != namespaces:
		return c.serveDeleteCollection(in)
	}
	return nil, apierrors.NewMethodNotSupported(res.name(), r.Verb)
}

func (c *Cluster) resourceAt(at schema.GroupVersionResource) *resource {
	for _, r := range c.resources {
		if r.plural == at.Resource && r.GroupVersion() == at.GroupVersion() && !r.is(unserved) {
			return r
		}
	}
	return nil
}

func (c *Cluster) serveGet(in *call) (*http.Response, error) {
	e, err := c.get(in.key)
	if err != nil {
		return nil, err
	}
	return in.respond(http.StatusOK, e.revision), nil
}

func (c *Cluster) serveCreate(in *call) (*http.Response, error) {
	o, err := in.decode(in.body)
	if err != nil {
		return nil, err
	}
	return c.finishCreate(in, o, in.author())
}

func (c *Cluster) finishCreate(in *call, o object, by author) (*http.Response, error) {
	o, err := c.prepareCreate(in.served, o)
	if err != nil {
		return nil, err
	}
	if in.dryRun {
		return in.respond(http.StatusCreated, encode(o)), nil
	}
	return in.respond(http.StatusCreated, c.insert(in.res, o, by).revision), nil
}

// createInstead ends an update or an apply that found no object.
func (c *Cluster) createInstead(in *call, o object, by author) (*http.Response, error) {
	if uid := o.GetUID(); uid != "" {
		return nil, apierrors.NewConflict(in.res.name(), in.name, fmt.Errorf("precondition failed: no object has the UID %s", uid))
	}
	o.SetResourceVersion("")
	return c.finishCreate(in, o, by)
}

func (c *Cluster) serveUpdate(in *call) (*http.Response, error) {
	o, err := in.decode(in.body)
	if err != nil {
		return nil, err
	}
	e, err := c.get(in.key)
	switch {
	case err == nil:
		return c.finishUpdate(in, e, o, in.author())
	case in.served.is(createdByUpdate) && in.subresource == "":
		return c.createInstead(in, o, in.author())
	}
	return nil, err
}

func (c *Cluster) finishUpdate(in *call, e *entry, o object, by author) (*http.Response, error) {
	updated, err := c.update(in, e, o, by)
	if err != nil {
		return nil, err
	}
	return in.respond(http.StatusOK, updated), nil
}

func (c *Cluster) serveDelete(in *call) (*http.Response, error) {
	e, err := c.get(in.key)
	if err != nil {
		return nil, err
	}
	if err := c.deleteFor(in, e); err != nil {
		return nil, err
	}
	return in.respond(http.StatusOK, e.revision), nil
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
	if len(opts.DryRun) == 0 {
		opts.PropagationPolicy = policyFor(e, opts)
		c.delete(e, opts)
	}
	return nil
}

func (in *call) deleteOptions() (opts metav1.DeleteOptions, err error) {
	if len(in.body) > 0 {
		err = decodeDeleteOptions(in.body, &opts)
	} else {
		err = metav1.Convert_url_Values_To_v1_DeleteOptions(&in.query, &opts, nil)
	}
	if err != nil {
		return opts, apierrors.NewBadRequest("the delete options cannot be read: " + err.Error())
	}
	return opts, invalidOptions("DeleteOptions", metavalidation.ValidateDeleteOptions(&opts))
}

// decodeDeleteOptions ignores the API version, which clients set to that of the resource.
func decodeDeleteOptions(body []byte, opts *metav1.DeleteOptions) error {
	if json.Valid(body) {
		return json.Unmarshal(body, opts)
	}
	_, _, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, opts)
	return err
}
