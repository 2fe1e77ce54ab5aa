package jsonfile

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
)

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestCleanDecodes(t *testing.T) {
	const text = `{"a": {"a": "é🙂"}, "b": [{"a": 1}, {"a": 2}]}` + "\r\n"
	for name, data := range map[string]string{
		"plain": text, "BOM": "\ufeff" + text,
		"UTF-16LE": inUTF16(binary.LittleEndian, text), "UTF-16BE": inUTF16(binary.BigEndian, text),
	} {
		if got, err := Clean([]byte(data), 3); err != nil || string(got) != text {
			t.Errorf("%s: got %q, %v, want %q", name, got, err, text)
		}
	}
}

func TestCleanRefuses(t *testing.T) {
	for data, want := range map[string]string{
		"":                          "empty",
		"\xff\xfe":                  "empty",
		" \r\n":                     "empty",
		"{\"a\": \"\xe9\"}":         "not text",
		"{\n\"a\": [1,":             "line 2: damaged JSON: it ends too soon",
		"{\n\"a\": 1,\n<<<<<<< x\n": "line 3: damaged JSON: invalid character '<'",
		"{} {}":                     "more follows the end",
		"{\"a\": 1,\n\"a\": 2}":     `line 2: the key "a" is given twice`,
		"[[[[]]]]":                  "nested deeper",
	} {
		if _, err := Clean([]byte(data), 3); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Clean(%q) = %v, want %q", data, err, want)
		}
	}
}

func TestDecode(t *testing.T) {
	var into struct {
		Name string `json:"name"`
	}
	if err := Decode([]byte(`{"name": "a", "more": 1}`), &into); err != nil || into.Name != "a" {
		t.Errorf("got %v, %v, want the name and no error", into, err)
	}
	for data, want := range map[string]string{
		`{"more": 1}`: `unknown field "more"`,
		`{"name": 1}`: `"name" cannot be a JSON number`,
		`[]`:          "the file holds a JSON array, want an object",
	} {
		if err := DecodeStrict([]byte(data), &into); err == nil || err.Error() != want {
			t.Errorf("DecodeStrict(%s) = %v, want %q", data, err, want)
		}
	}
}
