package kube

import (
	"fmt"
	"net/http"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

func (c *Cluster) servePatch(in *call) (*http.Response, error) {
	if types.PatchType(in.mediaType) == types.ApplyYAMLPatchType {
		return nil, notSimulated("server-side apply")
	}
	e, err := c.get(in.key)
	if err != nil {
		return nil, err
	}
	patched, err := in.patch(e.json)
	if err != nil {
		return nil, err
	}
	return c.overwrite(in, e, patched)
}

func (in *call) patch(original []byte) (patched []byte, err error) {
	switch kind := types.PatchType(in.mediaType); {
	case kind == types.MergePatchType:
		patched, err = jsonpatch.MergePatch(original, in.body)
	case kind == types.StrategicMergePatchType && !in.res.is(custom):
		patched, err = strategicpatch.StrategicMergePatch(original, in.body, in.res.empty())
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
