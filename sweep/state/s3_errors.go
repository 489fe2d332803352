package state

import (
	"context"
	"errors"
	"fmt"
	"net"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

func errorCode(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}

// isConflict reports whether a conditional write lost a race: 412, 409, or 404 for an object deleted meanwhile.
func isConflict(err error) bool {
	code := errorCode(err)
	return code == "PreconditionFailed" || code == "ConditionalRequestConflict" || code == "NoSuchKey"
}

// bucketRegion is the region that S3 names when it refuses a request sent to another.
func bucketRegion(err error) string {
	if refusal, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && refusal.Response != nil && refusal.Response.Response != nil {
		return refusal.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}

// plainError says one sentence in place of the SDK's long chain, which it still wraps.
type plainError struct {
	sentence string
	cause    error
}

func (e plainError) Error() string { return e.sentence }
func (e plainError) Unwrap() error { return e.cause }

// explain turns a failure into one sentence with the URL and the fix. needs lists the call's IAM actions.
func (b *bucket) explain(verb, name, needs string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, context.Canceled) {
		return plainError{fmt.Sprintf("stopped waiting to %s %s", verb, b.locate(name)), err}
	}
	why, fix := diagnose(err, needs)
	return plainError{fmt.Sprintf("cannot %s %s (%s): %s", verb, b.locate(name), why, fix), err}
}

func diagnose(err error, needs string) (why, fix string) {
	const checkNetwork, checkCredentials = "check the network path to S3", "renew or correct the AWS credentials"
	switch code := errorCode(err); code {
	case "":
	case "NoSuchBucket":
		return "no such bucket", "create the bucket, or correct state"
	case "AccessDenied":
		return "access denied", "allow " + needs + ", and use of the bucket's KMS key if it has one"
	case "ExpiredToken", "InvalidToken", "InvalidAccessKeyId", "SignatureDoesNotMatch":
		return code, checkCredentials
	case "NotImplemented":
		return code, "use a store that supports conditional writes"
	default:
		return code, "try again, and check the bucket if it goes on"
	}
	if _, ok := errors.AsType[*v4.SigningError](err); ok {
		return "no usable credentials", checkCredentials
	}
	if errors.Is(err, errConflict) {
		return err.Error(), "try again"
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "no answer in time", checkNetwork
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Error(), checkNetwork
	}
	if operation, ok := errors.AsType[*smithy.OperationError](err); ok {
		err = operation.Err
	}
	return err.Error(), "check the AWS credentials and the network path to S3"
}
