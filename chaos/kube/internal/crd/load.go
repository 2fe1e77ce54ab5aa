package crd

import (
	"errors"
	"fmt"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	kjson "sigs.k8s.io/json"

	"github.com/shakedown/shakedown/chaos/internal/manifest"
)

// Load reads the definitions in files and folders. Each path must hold at least one.
func Load(paths []string) ([]*Definition, error) {
	if len(paths) == 0 {
		return nil, errors.New("no file or folder was named")
	}
	var all []*Definition
	for _, path := range paths {
		found, err := loadPath(path)
		if err != nil {
			return nil, err
		}
		for _, d := range found {
			switch i := slices.IndexFunc(all, func(other *Definition) bool { return other.Name == d.Name }); {
			case i < 0:
				all = append(all, d)
			case !equality.Semantic.DeepEqual(all[i].Spec, d.Spec):
				return nil, fmt.Errorf("%s: %s is defined differently in %s", d.file, d.Name, all[i].file)
			}
		}
	}
	return all, nil
}

// loadPath skips objects of other kinds.
func loadPath(path string) (found []*Definition, err error) {
	objects, err := manifest.Read(path)
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		if o.Kind != kind {
			continue
		}
		d, err := parse(o)
		if err != nil {
			return nil, o.Blame(err)
		}
		d.file = o.File
		found = append(found, d)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s holds no CustomResourceDefinition; name a file that does, or the folder that it is directly in, such as config/crd/bases", path)
	}
	return found, nil
}

func parse(o manifest.Object) (*Definition, error) {
	if o.APIVersion != extv1.SchemeGroupVersion.String() {
		return nil, fmt.Errorf("a %s has the apiVersion %q, but clusters take only %s", kind, o.APIVersion, extv1.SchemeGroupVersion)
	}
	source := &extv1.CustomResourceDefinition{}
	unknown, err := kjson.UnmarshalStrict(o.JSON, source)
	if err := errors.Join(append(unknown, err)...); err != nil {
		return nil, err
	}
	d, err := define(source)
	if err != nil {
		return nil, fmt.Errorf("the %s %q: %w", kind, source.Name, err)
	}
	return d, nil
}
