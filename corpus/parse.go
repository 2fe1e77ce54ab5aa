package corpus

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/shakedown/shakedown/internal/store/corpusfile"
	"github.com/shakedown/shakedown/internal/store/jsonfile"
)

// Parse reads a saved scenario. A byte order mark, UTF-16, line endings, spacing
// and the order of keys make no difference.
func Parse(data []byte) (*File, error) {
	if len(data) > corpusfile.MaxBytes {
		return nil, fmt.Errorf("larger than the limit of %d bytes for a scenario", corpusfile.MaxBytes)
	}
	// Each group nests an object and an array, within those of the file itself.
	data, err := jsonfile.Clean(data, 2*corpusfile.MaxDepth+3)
	if err != nil {
		return nil, err
	}
	// The version comes first: a newer file may differ in any other way.
	var head struct {
		Version json.RawMessage `json:"version"` // some tools write 1.0 or "1"
	}
	if err := jsonfile.Decode(data, &head); err != nil {
		return nil, err
	}
	text, _ := scalar(head.Version)
	version, _ := strconv.ParseFloat(text, 64)
	switch {
	case head.Version == nil:
		return nil, errors.New(`not a saved scenario: it has no "version"`)
	case version > Version:
		return nil, fmt.Errorf("format version %v is newer than version %d, which this Shakedown reads: upgrade it", version, Version)
	case version != 1 && version != Version:
		return nil, fmt.Errorf("there is no format version %.40s", head.Version)
	}
	f := File{Version: int(version)}
	body := struct {
		*File
		Version json.RawMessage `json:"version"`
	}{File: &f}
	switch err := jsonfile.DecodeStrict(data, &body); {
	case err != nil:
		return nil, err
	case f.Target == "" || f.Contract == "" || f.Config == nil || f.Steps == nil:
		return nil, errors.New(`incomplete: "target", "contract", "config" and "steps" are all required`)
	case f.Schedule != nil && f.Version == 1:
		return nil, errors.New(`a "schedule" needs "version": 2`)
	case length(f.Steps) > corpusfile.MaxLength:
		return nil, fmt.Errorf("its repeats unroll to more than the limit of %d steps", corpusfile.MaxLength)
	}
	if _, err := f.Schedule.decode(); err != nil {
		return nil, err
	}
	return &f, nil
}

func length(steps []Step) (n float64) {
	for _, s := range steps {
		n += max(1, float64(s.Times)) * max(1, length(s.Steps))
	}
	return n
}

// UnmarshalJSON takes strings and numbers alike.
func (v *Values) UnmarshalJSON(data []byte) error {
	var members map[string]json.RawMessage
	if json.Unmarshal(data, &members) != nil {
		return fmt.Errorf("found %.40s, want an object of names and values", data)
	}
	if members == nil {
		return nil // null, which is how nil Values are written
	}
	*v = Values{}
	for name, raw := range members {
		text, ok := scalar(raw)
		if !ok {
			return fmt.Errorf("%q is %.40s, want a string or a number", name, raw)
		}
		(*v)[name] = text
	}
	return nil
}

func scalar(raw json.RawMessage) (string, bool) {
	var text string
	if bytes.HasPrefix(raw, []byte(`"`)) {
		err := json.Unmarshal(raw, &text)
		return text, err == nil
	}
	n, err := strconv.ParseFloat(string(raw), 64)
	if err == nil && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
		return strconv.FormatFloat(n, 'f', 0, 64), true // 1.0 and 1e3 are whole numbers too
	}
	return string(raw), err == nil
}

// UnmarshalJSON reads a step as it is saved.
func (s *Step) UnmarshalJSON(data []byte) error {
	var members map[string]json.RawMessage
	if json.Unmarshal(data, &members) != nil {
		return fmt.Errorf("a step is %.40s, want an object", data)
	}
	*s = Step{Args: Values{}}
	switch {
	case members["do"] != nil:
		if err := s.Args.UnmarshalJSON(data); err != nil {
			return err
		}
		s.Do = s.Args["do"]
		delete(s.Args, "do")
		if s.Do != repeat && s.Do != together {
			return nil
		}
	case members[repeat] != nil && members["steps"] != nil && len(members) == 2:
		text, _ := scalar(members[repeat])
		times, err := strconv.ParseInt(text, 10, 64)
		if err != nil || times < 1 || times > corpusfile.MaxLength {
			return fmt.Errorf("repeat is %.40s, want a whole number from 1 to the limit of %d", members[repeat], corpusfile.MaxLength)
		}
		s.Do, s.Times = repeat, times
		return s.unmarshalBody(members["steps"])
	case members[together] != nil && len(members) == 1:
		s.Do = together
		return s.unmarshalBody(members[together])
	}
	return fmt.Errorf(`a step is %.60s, want {"do": NAME, ...}, {"repeat": N, "steps": [...]} or {"together": [...]}`, data)
}

func (s *Step) unmarshalBody(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return fmt.Errorf("the body of a %s is %.40s, want a list of steps", s.Do, data)
	}
	if err := json.Unmarshal(data, &s.Steps); err != nil {
		return err
	}
	if len(s.Steps) == 0 {
		return fmt.Errorf("a %s has no steps", s.Do)
	}
	return nil
}
