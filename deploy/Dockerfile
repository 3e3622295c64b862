# From the checkout: docker build --file deploy/Dockerfile --tag leadgen .
FROM python:3.15-slim
COPY requirements.txt /source/
RUN pip install --no-cache-dir --requirement /source/requirements.txt
COPY pyproject.toml README.md /source/
COPY leadgen /source/leadgen
COPY landing /source/landing
COPY learner /source/learner
COPY templates /source/templates
RUN pip install --no-cache-dir --no-deps /source \
    && useradd --create-home leadgen \
    && install --directory --owner=leadgen --mode=700 /data
USER leadgen
ENV LEADGEN_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["leadgen"]
CMD ["up", "--host", "0.0.0.0"]
