package search

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
)

// settingsOf returns the settings of a target in words: its pinned configurations,
// and those of its exported fields that are plain values and are not zero. It uses
// reflection so that a user's own contract has them too, with nothing to implement.
func settingsOf(target contract.Target, plan *play.Plan) map[string]string {
	settings := map[string]string{}
	var pinned []string
	for _, config := range plan.Pinned {
		pinned = append(pinned, fmt.Sprint(config))
	}
	if len(pinned) > 0 {
		settings["Configs"] = strings.Join(pinned, "; ")
	}
	v := reflect.Indirect(reflect.ValueOf(target))
	if _, bare := target.(*contract.Spec); bare || v.Kind() != reflect.Struct {
		return settings
	}
	for _, f := range reflect.VisibleFields(v.Type()) {
		value, err := v.FieldByIndexErr(f.Index)
		if err != nil || !value.CanInterface() || value.IsZero() || f.Name == "Name" {
			continue
		}
		if value.CanInt() || value.CanUint() || value.CanFloat() || value.Kind() == reflect.Bool || value.Kind() == reflect.String {
			settings[f.Name] = fmt.Sprint(value.Interface())
		}
	}
	return settings
}
