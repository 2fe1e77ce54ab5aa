package kube

import (
	"fmt"
	"net/http"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

func (c *Cluster) servePatch(in *call) (*http.Response, error) {
	var opts metav1.PatchOptions
	if err := metav1.Convert_url_Values_To_v1_PatchOptions(&in.query, &opts, nil); err != nil {
		return nil, apierrors.NewBadRequest("the patch options cannot be read: " + err.Error())
	}
	kind := types.PatchType(in.mediaType)
	if err := invalidOptions("PatchOptions", metavalidation.ValidatePatchOptions(&opts, kind)); err != nil {
		return nil, err
	}
	if kind == types.ApplyYAMLPatchType {
		return c.serveApply(in, opts)
	}
	e, err := c.get(in.key)
	if err != nil {
		return nil, err
	}
	patched, err := in.patch(in.convert(e.revision).json, in.served.empty())
	if err != nil {
		return nil, err
	}
	o, err := in.decode(patched)
	if err != nil {
		return nil, err
	}
	return c.finishUpdate(in, e, o, in.author())
}

// patch applies the body to original, which has the Go type of like.
func (in *call) patch(original []byte, like object) (patched []byte, err error) {
	switch kind := types.PatchType(in.mediaType); {
	case kind == types.MergePatchType:
		patched, err = jsonpatch.MergePatch(original, in.body)
	case kind == types.StrategicMergePatchType && !in.res.is(custom):
		patched, err = strategicpatch.StrategicMergePatch(original, in.body, like)
	case kind == types.JSONPatchType:
		var operations jsonpatch.Patch
		if operations, err = jsonpatch.DecodePatch(in.body); err != nil {
			break
		}
		if patched, err = operations.Apply(original); err != nil {
			return nil, failure(http.StatusUnprocessableEntity, metav1.StatusReasonInvalid, "the patch does not apply: "+err.Error())
		}
	default:
		return nil, failure(http.StatusUnsupportedMediaType, metav1.StatusReasonUnsupportedMediaType,
			fmt.Sprintf("%s cannot be patched with %q", in.res.plural, kind))
	}
	if err != nil {
		return nil, apierrors.NewBadRequest("the patch cannot be read: " + err.Error())
	}
	return patched, nil
}
