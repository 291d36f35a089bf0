# Any Debian image with Python 3.11 or later will do.
ARG BASE=python:3.13-slim
FROM ${BASE}

# With a Redis of its own, the image also runs alone as `nextbag serve`.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends redis-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home nextbag \
    && install --directory --owner=nextbag --group=nextbag --mode=700 /data

COPY requirements.txt /src/
RUN python3 -m venv /opt/nextbag \
    && /opt/nextbag/bin/pip install --no-cache-dir --requirement /src/requirements.txt

COPY . /src/
RUN /opt/nextbag/bin/pip install --no-cache-dir --no-deps /src

ENV PATH=/opt/nextbag/bin:$PATH NEXTBAG_DATA_DIR=/data NEXTBAG_HOST=0.0.0.0
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["nextbag"]
CMD ["serve"]
