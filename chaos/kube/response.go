package kube

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

func newResponse(code int, header http.Header, body io.ReadCloser) *http.Response {
	return &http.Response{
		Status: fmt.Sprintf("%d %s", code, http.StatusText(code)), StatusCode: code,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, Body: body, ContentLength: -1,
	}
}

// stream answers in JSON, which every client accepts, whatever it prefers.
func stream(code int, body io.ReadCloser) *http.Response {
	return newResponse(code, http.Header{"Content-Type": {runtime.ContentTypeJSON}}, body)
}

func respondBytes(code int, data []byte) *http.Response {
	resp := stream(code, io.NopCloser(bytes.NewReader(data)))
	resp.ContentLength = int64(len(data))
	return resp
}

func respondJSON(code int, v any) *http.Response { return respondBytes(code, marshal(v)) }

func marshal(v any) []byte {
	data, err := json.Marshal(v)
	must(err)
	return data
}

func (in *call) respond(code int, r revision) *http.Response { return respondBytes(code, in.render(r)) }

// convert returns a stored object in the version that the caller asked for.
func (in *call) convert(r revision) revision {
	if r.GetObjectKind().GroupVersionKind() == in.served.GroupVersionKind {
		return r
	}
	return encode(in.served.convert(r.object))
}

// render returns as much of an object as the caller asked for.
func (in *call) render(r revision) []byte {
	if !in.metadataOnly {
		return in.convert(r).json
	}
	partial := meta.AsPartialObjectMetadata(r.object)
	partial.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("PartialObjectMetadata"))
	return marshal(partial)
}

func (in *call) respondList(items []revision, list metav1.ListMeta) *http.Response {
	kind, listKind := in.served.GroupVersionKind, in.served.Kind+"List"
	if in.served.is(custom) {
		listKind = in.served.definition.Spec.Names.ListKind
	}
	if in.metadataOnly {
		kind, listKind = metav1.SchemeGroupVersion.WithKind("PartialObjectMetadata"), "PartialObjectMetadataList"
	}
	rendered := make([][]byte, len(items))
	for i, r := range items {
		rendered[i] = in.render(r)
	}
	return respondBytes(http.StatusOK, fmt.Appendf(nil, `{"apiVersion":%s,"kind":%s,"metadata":%s,"items":[%s]}`,
		marshal(kind.GroupVersion().String()), marshal(listKind), marshal(list), bytes.Join(rendered, []byte(","))))
}

func failure(code int32, reason metav1.StatusReason, message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
}

func notFound(message string) error {
	return failure(http.StatusNotFound, metav1.StatusReasonNotFound, message)
}

// An unsupported error refuses what a real cluster would serve.
type unsupported struct{ *apierrors.StatusError }

// notSimulated has a code that no client retries, or takes for a missing object.
func notSimulated(what string) error {
	return unsupported{apierrors.NewBadRequest(what + " is not supported by the simulated cluster")}
}

func (c *Cluster) reportUnsupported(req *http.Request, err error) {
	if _, ok := errors.AsType[unsupported](err); ok && c.opts.Unsupported != nil {
		c.unlocked = append(c.unlocked, func() { c.opts.Unsupported(fmt.Sprintf("%s %s: %v", req.Method, req.URL.Path, err)) })
	}
}

func statusOf(err error) metav1.Status {
	var known apierrors.APIStatus
	if !errors.As(err, &known) {
		known = apierrors.NewInternalError(err)
	}
	status := known.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	return status
}
