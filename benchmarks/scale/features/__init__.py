"""Time each feature through each of its interfaces. This adds the data that the seed lacks, so it runs last."""

from benchmarks.scale.features import admin, commands, inputs, public, tasks
from benchmarks.scale.features.timer import Timer
from benchmarks.scale.report import Report
from benchmarks.scale.site import Site


def measure_features(site: Site, report: Report) -> None:
    inputs.create_records()
    timer = Timer(site, report)
    commands.measure_imports(timer)
    admin.measure_screens(timer)
    public.measure_pages(timer)
    public.measure_api(timer)
    tasks.measure_periodic_tasks(timer)
    commands.measure_reads(timer)
    admin.measure_changes(timer)
    admin.measure_jobs(timer)
