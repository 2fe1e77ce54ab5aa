package crd

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

var extensions = []string{".yaml", ".yml", ".json"}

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

func loadPath(path string) (found []*Definition, err error) {
	files, err := filesAt(path)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		definitions, err := Parse(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, d := range definitions {
			d.file = file
		}
		found = append(found, definitions...)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s holds no CustomResourceDefinition; name a file that does, or the folder that it is directly in, such as config/crd/bases", path)
	}
	return found, nil
}

// filesAt leaves out subfolders, as kubectl does: beside a project's CRDs they hold patches to them.
func filesAt(path string) (files []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	for _, e := range entries {
		hidden := strings.HasPrefix(e.Name(), ".")
		if !e.IsDir() && !hidden && slices.Contains(extensions, strings.ToLower(filepath.Ext(e.Name()))) {
			files = append(files, filepath.Join(path, e.Name()))
		}
	}
	return files, err
}

// Parse returns the definitions in a file of YAML or JSON, and skips its other objects.
func Parse(data []byte) (found []*Definition, err error) {
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for n := 1; ; n++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return found, nil
		}
		if err != nil {
			return nil, err
		}
		definitions, err := parseDocument(document)
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", n, err)
		}
		found = append(found, definitions...)
	}
}

func parseDocument(document []byte) ([]*Definition, error) {
	if objects, ok := splitJSON(document); ok {
		return parseEach(objects)
	}
	object, err := yaml.YAMLToJSONStrict(document)
	if err != nil {
		return nil, err
	}
	return parseObject(object)
}

// splitJSON reports whether data is JSON: one value, or several in a row, as jq writes them.
func splitJSON(data []byte) (values []json.RawMessage, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return values, errors.Is(err, io.EOF)
		}
		values = append(values, value)
	}
}

func parseEach(objects []json.RawMessage) (found []*Definition, err error) {
	for _, object := range objects {
		definitions, err := parseObject(object)
		if err != nil {
			return nil, err
		}
		found = append(found, definitions...)
	}
	return found, nil
}

func parseObject(object []byte) ([]*Definition, error) {
	var head struct {
		metav1.TypeMeta
		Items []json.RawMessage
	}
	if json.Unmarshal(object, &head.Items) == nil {
		return parseEach(head.Items)
	}
	if json.Unmarshal(object, &head) != nil {
		return nil, nil //nolint:nilerr // It is no Kubernetes object, so it is skipped like one of another kind.
	}
	switch {
	case head.Kind == "List" || head.Kind == kind+"List":
		return parseEach(head.Items)
	case head.Kind != kind:
		return nil, nil
	case head.APIVersion != extv1.SchemeGroupVersion.String():
		return nil, fmt.Errorf("a %s has the apiVersion %q, but clusters take only %s", kind, head.APIVersion, extv1.SchemeGroupVersion)
	}
	source := &extv1.CustomResourceDefinition{}
	unknown, err := kjson.UnmarshalStrict(object, source)
	if err := errors.Join(append(unknown, err)...); err != nil {
		return nil, err
	}
	d, err := define(source)
	if err != nil {
		return nil, fmt.Errorf("the %s %q: %w", kind, source.Name, err)
	}
	return []*Definition{d}, nil
}
