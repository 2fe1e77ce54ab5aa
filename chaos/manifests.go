package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/restmapper"

	"github.com/shakedown/shakedown/chaos/internal/manifest"
	"github.com/shakedown/shakedown/chaos/kube"
)

// A declared object comes from the project's files.
type declared struct {
	*unstructured.Unstructured
	file       string
	resource   schema.GroupVersionResource
	namespaced bool
}

// load reads Install and Samples.
func (p *plan) load() error {
	objects, err := read(p.Install)
	if err != nil {
		return fmt.Errorf("in Install, %w", err)
	}
	var crdFiles []string
	objects = slices.DeleteFunc(objects, func(o manifest.Object) bool {
		isCRD := o.Kind == "CustomResourceDefinition"
		if isCRD && !slices.Contains(crdFiles, o.File) {
			crdFiles = append(crdFiles, o.File)
		}
		return isCRD
	})
	if crdFiles != nil {
		crds, err := kube.LoadCRDs(crdFiles...)
		if err != nil {
			return fmt.Errorf("in Install, %w", err)
		}
		p.CRDs = slices.Concat(p.CRDs, crds)
	}
	samples, err := read(p.Samples)
	if err != nil {
		return fmt.Errorf("in Samples, %w", err)
	}
	if len(objects)+len(samples) == 0 {
		return nil
	}
	mapper, err := mapperOf(p.CRDs)
	if err != nil {
		return err
	}
	var errs [2]error
	p.installed, errs[0] = locate(objects, mapper)
	p.samples, errs[1] = locate(samples, mapper)
	return errors.Join(errs[:]...)
}

func read(paths []string) (all []manifest.Object, err error) {
	for _, path := range paths {
		objects, err := manifest.Read(path)
		if err != nil {
			return nil, err
		}
		if len(objects) == 0 {
			return nil, fmt.Errorf("%s holds no Kubernetes object", path)
		}
		all = append(all, objects...)
	}
	return all, nil
}

func mapperOf(crds []kube.CRD) (meta.RESTMapper, error) {
	cluster := kube.NewCluster(kube.Options{CRDs: crds})
	defer cluster.Close()
	_, client, err := kube.Connect(cluster)
	if err != nil {
		return nil, err
	}
	groups, err := restmapper.GetAPIGroupResources(client.Discovery())
	return restmapper.NewDiscoveryRESTMapper(groups), err
}

func locate(objects []manifest.Object, mapper meta.RESTMapper) (all []declared, err error) {
	for _, o := range objects {
		kind, content := o.GroupVersionKind(), &unstructured.Unstructured{}
		if o.APIVersion == "" || content.UnmarshalJSON(o.JSON) != nil {
			return nil, o.Blame(errors.New("it needs an apiVersion and a kind"))
		}
		mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
		if err != nil {
			return nil, o.Blame(fmt.Errorf("the cluster has no %s in %s; put its CRD in Install", kind.Kind, kind.GroupVersion()))
		}
		all = append(all, declared{content, o.File, mapping.Resource, mapping.Scope.Name() == meta.RESTScopeNameNamespace})
	}
	return all, nil
}

// place creates an object in the namespace that it names, or else in the namespace given. It
// reports whether the object is new.
func (w *world) place(ctx context.Context, via http.RoundTripper, d declared, namespace string) (bool, error) {
	namespace = cmp.Or(d.GetNamespace(), namespace)
	if !d.namespaced {
		namespace = ""
	} else if d.GetNamespace() != "" && w.namespace(namespace) == nil {
		_ = w.cluster.CreateNamespace(namespace) // it may be there
	}
	o := d.DeepCopy()
	o.SetResourceVersion("") // as kubectl get prints one
	o.SetManagedFields(nil)
	body, _ := o.MarshalJSON() // it was decoded from JSON
	// kubectl asks for strict validation too.
	err := request(ctx, via, http.MethodPost, pathOf(d.resource, namespace, "")+"?fieldValidation=Strict", body)
	if apierrors.IsAlreadyExists(err) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("%s: %s %s cannot be created: %w", d.file, d.GetKind(), d.GetName(), err)
	}
	return true, nil
}

func (w *world) install() error {
	for _, d := range w.installed {
		if _, err := w.place(w.ctx, w.cluster, d, metav1.NamespaceDefault); err != nil {
			return err
		}
	}
	return nil
}

// errNothingToDo ends a unit of work that shows nothing of the service.
var errNothingToDo = errors.New("the samples are there already")

// submitSamples is the work of an experiment that has only Samples. It succeeds once the
// service has written something in answer.
func (w *world) submitSamples(ctx context.Context, namespace string) error {
	var before int
	w.locked(func() { before = w.serviceWriteCount })
	created := false
	for _, d := range w.samples {
		fresh, err := w.place(ctx, apiLink{link{world: w}}, d, namespace)
		if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
			w.run.Doubt("%v", err)
			w.halt()
		}
		if err != nil {
			return err
		}
		created = created || fresh
	}
	if !created {
		return errNothingToDo
	}
	for nap := 100 * time.Millisecond; w.is(func() bool { return w.serviceWriteCount == before }); nap *= 2 {
		select {
		case <-time.After(min(nap, startupTime)):
		case <-ctx.Done():
			return errNoAnswer
		}
	}
	return nil
}

var errNoAnswer = errors.New("the service wrote nothing in answer to the samples")
