package kube

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/shakedown/shakedown/chaos/internal/apiroute"
	"github.com/shakedown/shakedown/chaos/kube/internal/crd"
)

// maxBody is the real API server's limit.
const maxBody = 3 << 20

var strictCodecs = serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict)

// A call is a request for a resource that the cluster has.
type call struct {
	key
	// served is the resource that the URL names. The key has the one that it is stored as.
	served      *resource
	verb        string
	subresource string

	req          *http.Request
	query        url.Values
	body         []byte
	mediaType    string
	metadataOnly bool
	dryRun       bool
}

func newCall(req *http.Request, body []byte, r apiroute.Route, served *resource) *call {
	in := &call{
		key: key{served.stored, r.Namespace, r.Name}, served: served, verb: r.Verb, subresource: r.Subresource,
		req: req, query: req.URL.Query(), body: body,
		metadataOnly: strings.Contains(req.Header.Get("Accept"), "as=PartialObjectMetadata"),
	}
	in.dryRun = in.query.Has("dryRun")
	in.mediaType, _, _ = mime.ParseMediaType(req.Header.Get("Content-Type"))
	return in
}

// check refuses what no verb would serve.
func (in *call) check() error {
	res, everywhere := in.served, in.verb == "list" || in.verb == "watch"
	switch scoped := !res.is(clusterScoped); {
	case len(in.body) > maxBody:
		return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("limit is %d", maxBody))
	case !scoped && in.namespace != "":
		return notFound(res.plural + " are not in a namespace")
	case scoped && in.namespace == "" && !everywhere:
		return notFound(res.plural + " are in a namespace, and none was given")
	case res.is(lacking) && res.is(custom):
		return notSimulated(fmt.Sprintf("converting %s from %s to %s by a webhook", res.plural, res.stored.Version, res.Version))
	case res.is(lacking):
		return notSimulated(fmt.Sprintf("the resource %s of %s", res.plural, res.GroupVersion()))
	case res == definitions && !everywhere && in.verb != "get":
		return notSimulated("writing a CRD, rather than listing it in CRDs,")
	case in.subresource == "", in.subresource == "status" && res.is(hasStatus), in.subresource == "scale" && res.is(hasScale):
		return in.checkOptions()
	case in.subresource == "status" || res.is(custom):
		return notFound(res.plural + " have no " + in.subresource)
	}
	return notSimulated(res.plural + "/" + in.subresource)
}

func (in *call) checkOptions() error {
	errs := slices.Concat(
		metavalidation.ValidateDryRun(field.NewPath("dryRun"), in.query["dryRun"]),
		metavalidation.ValidateFieldManager(in.query.Get("fieldManager"), field.NewPath("fieldManager")),
		metavalidation.ValidateFieldValidation(field.NewPath("fieldValidation"), in.query.Get("fieldValidation")),
	)
	return invalidOptions("Options", errs)
}

func invalidOptions(kind string, errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	return apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: kind}, "", errs)
}

func (in *call) author() author {
	program, _, _ := strings.Cut(in.req.UserAgent(), "/")
	return author{cmp.Or(in.query.Get("fieldManager"), program, "unknown"), in.subresource}
}

// decode reads an object of the served resource, and checks that it is the one that the URL names.
func (in *call) decode(data []byte) (object, error) {
	return in.decodeAs(in.served.empty(), data)
}

func (in *call) decodeAs(into object, data []byte) (object, error) {
	want := into.GetObjectKind().GroupVersionKind()
	codecs, strict := scheme.Codecs, in.query.Get("fieldValidation") == metav1.FieldValidationStrict
	if strict {
		codecs = strictCodecs
	}
	decoded, kind, err := codecs.UniversalDeserializer().Decode(data, &want, into)
	if u, ok := decoded.(*unstructured.Unstructured); ok && err == nil {
		err = coerce(u, in.served.schema, strict)
	}
	switch {
	case runtime.IsStrictDecodingError(err) && in.verb == "patch":
		return nil, apierrors.NewInvalid(want.GroupKind(), in.name, field.ErrorList{field.Invalid(field.NewPath("patch"), string(in.body), err.Error())})
	case err != nil:
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the body is not a %s: %v", want.Kind, err))
	}
	o, ok := decoded.(object)
	switch {
	case !ok || *kind != want:
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the body is a %s, not a %s", kind, want))
	case in.name != "" && o.GetName() != in.name:
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the object is named %q, but the URL names %q", o.GetName(), in.name))
	case in.namespace != "" && o.GetNamespace() != "" && o.GetNamespace() != in.namespace:
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the object is in namespace %q, but the URL names %q", o.GetNamespace(), in.namespace))
	}
	o.GetObjectKind().SetGroupVersionKind(want)
	o.SetNamespace(in.namespace)
	return o, nil
}

// coerce drops the fields that a custom resource does not have. If it is strict, they are an error.
func coerce(u *unstructured.Unstructured, s *crd.Schema, strict bool) error {
	unknown, err := crd.CoerceMetadata(u)
	unknown = append(unknown, s.Prune(u)...)
	if err != nil || !strict || len(unknown) == 0 {
		return err
	}
	var errs []error
	for _, path := range unknown {
		errs = append(errs, fmt.Errorf("unknown field %q", path))
	}
	return runtime.NewStrictDecodingError(errs)
}
