package config

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"
)

var (
	accountID  = regexp.MustCompile(`^\d{12}$`)
	regionName = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+){1,3}-\d{1,2}$`)
	bareNumber = regexp.MustCompile(`^\+?\d+(\.\d+)?$`)
)

// ParseDuration reads a duration such as 90m, 1h30m or 7d. It needs a unit, even for zero, and no minus sign.
func ParseDuration(text string) (time.Duration, error) {
	switch {
	case bareNumber.MatchString(text):
		return 0, fmt.Errorf("duration %q has no unit; add s, m, h or d, as in %q", text, text+"h")
	case strings.HasPrefix(text, "-"):
		return 0, fmt.Errorf("duration %q is negative", text)
	}
	duration, err := str2duration.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration such as 30s, 45m, 1h30m or 7d", text)
	}
	return duration, nil
}

// CheckAccountID reports whether id has the shape of an AWS account ID.
func CheckAccountID(id string) error {
	if !accountID.MatchString(id) {
		return fmt.Errorf("%q is not an account ID, which is 12 digits", id)
	}
	return nil
}

// CheckRegion reports whether name has the shape of a region, in any partition. AllRegions does not.
func CheckRegion(name string) error {
	if !regionName.MatchString(name) {
		return fmt.Errorf("%q is not a region such as us-west-2", name)
	}
	return nil
}

func parsePositiveDuration(text string) (time.Duration, error) {
	duration, err := ParseDuration(text)
	if err == nil && duration == 0 {
		return 0, fmt.Errorf("duration %q must be longer than zero", text)
	}
	return duration, err
}

func parseCount(text string) (int, error) {
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 {
		return 0, fmt.Errorf("%q is not a whole number such as 1000", text)
	}
	return count, nil
}

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	default:
		return false, fmt.Errorf("%q is neither true nor false", text)
	}
}
