// Package manifest reads Kubernetes objects from a project's files.
package manifest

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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// An Object is one that a file holds. What is no Kubernetes object has no Kind.
type Object struct {
	metav1.TypeMeta
	JSON []byte
	File string
	// Document counts those of the file, from 1.
	Document int
}

// Blame says where the object is, and then err.
func (o Object) Blame(err error) error {
	return fmt.Errorf("%s: document %d: %w", o.File, o.Document, err)
}

// Read returns the objects in a file of YAML or JSON, or in those of a folder. As kubectl does,
// it leaves out subfolders, which beside a project's CRDs hold patches to them.
func Read(path string) (objects []Object, err error) {
	files, err := filesAt(path)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		found, err := readFile(file)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func filesAt(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	for _, e := range entries {
		ext := strings.ToLower(filepath.Ext(e.Name()))
		skipped := e.IsDir() || strings.HasPrefix(e.Name(), ".") || e.Name() == "kustomization"+ext
		if !skipped && slices.Contains([]string{".yaml", ".yml", ".json"}, ext) {
			files = append(files, filepath.Join(path, e.Name()))
		}
	}
	return files, err
}

func readFile(file string) (objects []Object, err error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for at := (Object{File: file, Document: 1}); ; at.Document++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		var values []json.RawMessage
		if err == nil {
			values, err = toJSON(document)
		}
		if err != nil {
			return nil, at.Blame(err)
		}
		objects = unpack(objects, at, values)
	}
}

// toJSON takes YAML, or several JSON values in a row, as jq writes them.
func toJSON(document []byte) (values []json.RawMessage, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(document)); ; {
		var value json.RawMessage
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF):
			return values, nil
		case err != nil:
			value, err = yaml.YAMLToJSONStrict(document)
			return []json.RawMessage{value}, err
		}
		values = append(values, value)
	}
}

// unpack appends each value, or the items of one that is a list.
func unpack(objects []Object, at Object, values []json.RawMessage) []Object {
	for _, value := range values {
		var head struct {
			metav1.TypeMeta
			Items []json.RawMessage
		}
		if json.Unmarshal(value, &head.Items) == nil || json.Unmarshal(value, &head) == nil && head.Items != nil && strings.HasSuffix(head.Kind, "List") {
			objects = unpack(objects, at, head.Items)
			continue
		}
		at.TypeMeta, at.JSON = head.TypeMeta, value
		objects = append(objects, at)
	}
	return objects
}
