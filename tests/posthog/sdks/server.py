"""Uses posthog in a Django app as the prompts say. Its argument is the host."""

import sys
from collections.abc import Callable

import django
from django.conf import settings
from django.core import exceptions
from django.http import Http404, HttpRequest, HttpResponse
from django.test import Client
from django.urls import path
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from posthog import Posthog, identify_context

HOST = sys.argv[1]
ERRORS = [
    ZeroDivisionError,
    Http404,
    exceptions.PermissionDenied,
    exceptions.BadRequest,
    exceptions.SuspiciousOperation,
]

client = Posthog(
    "phc_trial", host=HOST, enable_exception_autocapture=True, metrics={"service_name": "shop"}
)


def pay(_: HttpRequest) -> HttpResponse:
    identify_context("7")
    flags = client.evaluate_flags("7", flag_keys=["export", "other"])
    client.capture("paid", properties={"on": [flags.is_enabled(it) for it in ("export", "other")]})
    client.metrics.count("orders", 1, attributes={"plan": "free"})
    return HttpResponse()


def raising(error: type[Exception]) -> Callable[[HttpRequest], HttpResponse]:
    def view(_: HttpRequest) -> HttpResponse:
        raise error("no stock")

    return view


settings.configure(
    ALLOWED_HOSTS=["testserver"],
    MIDDLEWARE=["posthog.integrations.django.PosthogContextMiddleware"],
    POSTHOG_MW_CAPTURE_EXCEPTIONS=None,
    POSTHOG_MW_CLIENT=client,
    ROOT_URLCONF=__name__,
    SECRET_KEY="trial",
)
django.setup()
urlpatterns = [path("pay", pay), *(path(it.__name__, raising(it)) for it in ERRORS)]
for pattern in urlpatterns:
    Client(raise_request_exception=False).get(f"/{pattern.pattern}")
client.shutdown()

provider = LoggerProvider()
exporter = OTLPLogExporter(f"{HOST}/i/v1/logs", headers={"Authorization": "Bearer phc_trial"})
provider.add_log_record_processor(BatchLogRecordProcessor(exporter))
provider.get_logger("shop").emit(body="order shipped", severity_text="INFO")
provider.shutdown()
