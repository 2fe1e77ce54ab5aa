// Package jsonfile reads JSON as editors and shells really save it, and says
// where it is damaged.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Load gives parse the file at path, cut off a byte past most so that it can
// refuse a larger one. An error names the file.
func Load[T any](path string, most int64, parse func([]byte) (*T, error)) (*T, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(in, most+1))
	if err = errors.Join(err, in.Close()); err != nil {
		return nil, err
	}
	value, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// Clean returns data as UTF-8 with no byte order mark. It refuses anything but
// one JSON value, nested at most maxDepth deep, that gives no key twice.
func Clean(data []byte, maxDepth int) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errors.New("the file is empty")
	case err != nil || !utf8.Valid(data):
		return nil, errors.New("the file is not text in UTF-8 or UTF-16")
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	err = walk(dec, maxDepth, true)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("damaged JSON: it ends too soon")
	} else if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("damaged JSON: %w", err)
	} else if err == nil && len(bytes.TrimSpace(data[dec.InputOffset():])) > 0 {
		err = errors.New("damaged JSON: more follows the end")
	}
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:dec.InputOffset()], []byte("\n")), err)
	}
	return data, nil
}

// walk reads one value. encoding/json would keep the last of two equal keys, and
// in a struct, which the top value is, it takes no notice of their case.
func walk(dec *json.Decoder, depth int, top bool) error {
	token, err := dec.Token()
	open, nests := token.(json.Delim)
	if err != nil || !nests {
		return err
	}
	if depth == 0 {
		return errors.New("nested deeper than the limit")
	}
	seen := map[json.Token]bool{}
	for dec.More() {
		if open == '{' {
			key, err := dec.Token()
			if err != nil {
				return err
			}
			if name, ok := key.(string); ok && top {
				key = strings.ToLower(strings.ToUpper(name))
			}
			if seen[key] {
				return fmt.Errorf("the key %q is given twice", key)
			}
			seen[key] = true
		}
		if err := walk(dec, depth-1, false); err != nil {
			return err
		}
	}
	_, err = dec.Token()
	return err
}

// Decode is json.Unmarshal, with errors that do not speak of Go's types.
func Decode[T any](data []byte, into *T) error {
	return explain(json.Unmarshal(data, into))
}

// DecodeStrict is like [Decode], and refuses a key that T does not have.
func DecodeStrict[T any](data []byte, into *T) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	return explain(dec.Decode(into))
}

// embedded matches the names of embedded structs in the path of a field.
var embedded = regexp.MustCompile(`\b[A-Z]\w*\.`)

func explain(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("the file holds a JSON %s, want an object", mismatch.Value)
		}
		return fmt.Errorf("%q cannot be a JSON %s", embedded.ReplaceAllString(mismatch.Field, ""), mismatch.Value)
	}
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}
