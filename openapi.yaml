info:
  description: 'Active learning for multiple-instance data: label the bags that teach the model most.'
  title: Nextbag
  version: 0.2.0
security:
- token: []
paths:
  /v1/sessions:
    post:
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
              example:
                classes:
                - negative
                - positive
                positive_class: positive
                multi_label: false
                model: auto
                model_options: {}
                smile:
                  bags: 20
                  noise: 0.1
                  label_noise: 0.0
                strategy: simple_margin
                lease_seconds: 1800
                seed: 0
                answers_per_bag: 1
                stopping:
                  label_budget: null
                  stability: null
                  negative_run: null
                  recall: null
                  combine: any
                viewer_url: null
                featurizer: null
                descriptions: {}
                ask: bags
                id: apples
                created_at: '2027-01-02T10:00:00Z'
                features: 30
                counts:
                  bags: 1499
                  instances: 47355
                  labeled: 15
                  review: 0
                  excluded: 0
                  classes:
                    negative: 11
                    positive: 4
                audit: null
                model_version: 17
                training: false
                training_error: null
        default:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSession'
            example:
              id: apples
              classes:
              - negative
              - positive
              model: auto
      summary: Create a session
      tags:
      - Sessions
      operationId: create_session
      parameters:
      - name: Idempotency-Key
        in: header
        description: Sending the same request again with the same key changes nothing.
        schema:
          type: string
          maxLength: 200
    get:
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: string
          examples:
          - '0'
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SessionPage'
              example:
                sessions:
                - classes:
                  - negative
                  - positive
                  positive_class: positive
                  multi_label: false
                  model: auto
                  model_options: {}
                  smile:
                    bags: 20
                    noise: 0.1
                    label_noise: 0.0
                  strategy: simple_margin
                  lease_seconds: 1800
                  seed: 0
                  answers_per_bag: 1
                  stopping:
                    label_budget: null
                    stability: null
                    negative_run: null
                    recall: null
                    combine: any
                  viewer_url: null
                  featurizer: null
                  descriptions: {}
                  ask: bags
                  id: apples
                  created_at: '2027-01-02T10:00:00Z'
                  features: 30
                  counts:
                    bags: 1499
                    instances: 47355
                    labeled: 15
                    review: 0
                    excluded: 0
                    classes:
                      negative: 11
                      positive: 4
                  audit: null
                  model_version: 17
                  training: false
                  training_error: null
                next_cursor: null
        default:
          $ref: '#/components/responses/Problem'
      summary: List the sessions, oldest first
      tags:
      - Sessions
      operationId: list_sessions
  /v1/sessions/{session}:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
              example:
                classes:
                - negative
                - positive
                positive_class: positive
                multi_label: false
                model: auto
                model_options: {}
                smile:
                  bags: 20
                  noise: 0.1
                  label_noise: 0.0
                strategy: simple_margin
                lease_seconds: 1800
                seed: 0
                answers_per_bag: 1
                stopping:
                  label_budget: null
                  stability: null
                  negative_run: null
                  recall: null
                  combine: any
                viewer_url: null
                featurizer: null
                descriptions: {}
                ask: bags
                id: apples
                created_at: '2027-01-02T10:00:00Z'
                features: 30
                counts:
                  bags: 1499
                  instances: 47355
                  labeled: 15
                  review: 0
                  excluded: 0
                  classes:
                    negative: 11
                    positive: 4
                audit: null
                model_version: 17
                training: false
                training_error: null
        default:
          $ref: '#/components/responses/Problem'
      summary: Get a session's settings, counts and training status
      tags:
      - Sessions
      operationId: get_session
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
    patch:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
              example:
                classes:
                - negative
                - positive
                positive_class: positive
                multi_label: false
                model: auto
                model_options: {}
                smile:
                  bags: 20
                  noise: 0.1
                  label_noise: 0.0
                strategy: simple_margin
                lease_seconds: 1800
                seed: 0
                answers_per_bag: 1
                stopping:
                  label_budget: null
                  stability: null
                  negative_run: null
                  recall: null
                  combine: any
                viewer_url: null
                featurizer: null
                descriptions: {}
                ask: bags
                id: apples
                created_at: '2027-01-02T10:00:00Z'
                features: 30
                counts:
                  bags: 1499
                  instances: 47355
                  labeled: 15
                  review: 0
                  excluded: 0
                  classes:
                    negative: 11
                    positive: 4
                audit: null
                model_version: 17
                training: false
                training_error: null
        default:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SessionChanges'
            example:
              stopping:
                label_budget: 200
      summary: Change settings
      description: Each setting given is replaced whole. The labels stay, and the model is rebuilt from them.
      tags:
      - Sessions
      operationId: change_session
    delete:
      responses:
        '204':
          description: No Content
        default:
          $ref: '#/components/responses/Problem'
      summary: Delete a session with its labels, its tokens and the files that no other session shares
      tags:
      - Sessions
      operationId: delete_session
  /v1/sessions/{session}/backup:
    get:
      responses:
        '200':
          description: The file.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            application/x-tar:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
        default:
          $ref: '#/components/responses/Problem'
      summary: Download the whole session, consistently, while labeling goes on
      tags:
      - Sessions
      operationId: back_up_session
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/backups:
    post:
      parameters:
      - in: query
        name: id
        description: The session's id here; by default the one it had.
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$(?!\n)
        required: false
      - name: Idempotency-Key
        in: header
        description: Sending the same request again with the same key changes nothing.
        schema:
          type: string
          maxLength: 200
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
              example:
                classes:
                - negative
                - positive
                positive_class: positive
                multi_label: false
                model: auto
                model_options: {}
                smile:
                  bags: 20
                  noise: 0.1
                  label_noise: 0.0
                strategy: simple_margin
                lease_seconds: 1800
                seed: 0
                answers_per_bag: 1
                stopping:
                  label_budget: null
                  stability: null
                  negative_run: null
                  recall: null
                  combine: any
                viewer_url: null
                featurizer: null
                descriptions: {}
                ask: bags
                id: apples
                created_at: '2027-01-02T10:00:00Z'
                features: 30
                counts:
                  bags: 1499
                  instances: 47355
                  labeled: 15
                  review: 0
                  excluded: 0
                  classes:
                    negative: 11
                    positive: 4
                audit: null
                model_version: 17
                training: false
                training_error: null
        default:
          $ref: '#/components/responses/Problem'
      summary: Restore a session from a backup
      tags:
      - Sessions
      operationId: restore_session
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
            example: (the file's bytes)
  /v1/sessions/{session}/bags:
    post:
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Uploaded'
              example:
                added: 1
                unchanged: 0
                labeled: 0
        default:
          $ref: '#/components/responses/Problem'
      summary: Add bags, at any point in a campaign
      description: 'All or nothing, and sending the same bags again changes nothing. The npz form holds `instances`
        (n, d),

        `offsets` (bags + 1) and `bag_ids`, and optionally `labels`, `groups` and `details`: the bytes of a JSON

        list that gives each bag''s `label`, `group`, `meta` and `instance_meta`. Sparse instances come as

        `data`, `indices`, `indptr` and `shape`, in SciPy''s CSR form.'
      tags:
      - Bags
      operationId: add_bags
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewBags'
            example:
              bags:
              - bag_id: img/042.jpg
                instances:
                - - 0.1
                  - 0.9
                - - 0.4
                  - 0.2
                meta:
                  shelf: 3
          application/x-npz:
            schema:
              type: string
              format: binary
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
    get:
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: string
          examples:
          - '0'
        required: false
      - in: query
        name: bag_id
        description: Picks one bag.
        schema:
          type: string
          minLength: 1
          maxLength: 1024
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BagPage'
              example:
                bags:
                - bag_id: img/042.jpg
                  meta: {}
                  media_type: image/jpeg
                  marks: []
                  note: null
                  label: null
                  state: open
                  group: null
                  size: 31
                next_cursor: null
        default:
          $ref: '#/components/responses/Problem'
      summary: List bags in upload order
      tags:
      - Bags
      operationId: list_bags
    delete:
      parameters:
      - in: query
        name: bag_id
        schema:
          type: string
          minLength: 1
          maxLength: 1024
        required: true
      responses:
        '204':
          description: No Content
        default:
          $ref: '#/components/responses/Problem'
      summary: Delete a bag with its answers and its media
      description: This cannot be undone. A session that shares the bag through `pool_from` keeps it.
      tags:
      - Bags
      operationId: delete_bag
  /v1/sessions/{session}/labels:
    post:
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Labeled'
              example:
                labeled: 1
        default:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewLabels'
            example:
              labels:
              - bag_id: img/042.jpg
                label: positive
      summary: Add labels from elsewhere to bags that are already there
      description: 'They count as labels that came with the bags: they need no second opinion, and never overrule
        an answer.'
      tags:
      - Bags
      operationId: add_labels
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/display:
    get:
      parameters:
      - in: query
        name: bag_id
        schema:
          type: string
          minLength: 1
          maxLength: 1024
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Display'
              example:
                bag_id: img/042.jpg
                meta: {}
                media_type: image/jpeg
                marks: []
                note: null
                size: 1
                instance_meta:
                - box:
                  - 0.1
                  - 0.2
                  - 0.4
                  - 0.6
        default:
          $ref: '#/components/responses/Problem'
      summary: Get all that is needed to draw one bag, without its label
      tags:
      - Bags
      operationId: get_display
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/media:
    put:
      parameters:
      - in: query
        name: bag_id
        schema:
          type: string
          minLength: 1
          maxLength: 1024
        required: true
      responses:
        '204':
          description: No Content
        default:
          $ref: '#/components/responses/Problem'
      summary: Attach the body to a bag, as its picture, recording or text
      tags:
      - Media
      operationId: put_media
      requestBody:
        required: true
        content:
          image/jpeg:
            schema:
              type: string
              format: binary
            example: (the file's bytes)
          image/png:
            schema:
              type: string
              format: binary
          image/webp:
            schema:
              type: string
              format: binary
          image/gif:
            schema:
              type: string
              format: binary
          image/tiff:
            schema:
              type: string
              format: binary
          audio/wav:
            schema:
              type: string
              format: binary
          audio/mpeg:
            schema:
              type: string
              format: binary
          audio/ogg:
            schema:
              type: string
              format: binary
          audio/flac:
            schema:
              type: string
              format: binary
          audio/mp4:
            schema:
              type: string
              format: binary
          text/plain:
            schema:
              type: string
              format: binary
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
    post:
      responses:
        '204':
          description: No Content
        default:
          $ref: '#/components/responses/Problem'
      summary: Attach a picture, a recording or a text to each of some bags
      description: Each file is given as base64, or as the parts that were sent beforehand.
      tags:
      - Media
      operationId: add_media
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewMedia'
            example:
              media:
              - bag_id: img/042.jpg
                content_type: text/plain
                data: SGVsbG8=
    get:
      parameters:
      - in: query
        name: bag_id
        schema:
          type: string
          minLength: 1
          maxLength: 1024
        required: true
      responses:
        '200':
          description: The file.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/jpeg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/png:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/webp:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/gif:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/wav:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/mpeg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/ogg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/flac:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/mp4:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            text/plain:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
        default:
          $ref: '#/components/responses/Problem'
        '206':
          description: The range that was asked for.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/jpeg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/png:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/webp:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/gif:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/wav:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/mpeg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/ogg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/flac:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/mp4:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            text/plain:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
      summary: Download a bag's media, or a range of it
      description: Of a tiled picture, this gives an overview as JPEG.
      tags:
      - Media
      operationId: get_media
  /v1/sessions/{session}/media/parts:
    put:
      parameters:
      - in: query
        name: sha256
        schema:
          type: string
          pattern: ^[0-9a-f]{64}$(?!\n)
        required: true
      responses:
        '204':
          description: No Content
        default:
          $ref: '#/components/responses/Problem'
      summary: Send one part of a file
      description: Each part but a file's last has 32 MiB. One that is not attached to a bag within a day is deleted.
      tags:
      - Media
      operationId: put_media_part
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
            example: (the file's bytes)
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
    get:
      parameters:
      - in: query
        name: sha256
        schema:
          type: string
          pattern: ^[0-9a-f]{64}$(?!\n)
        required: true
      responses:
        '204':
          description: No Content
        default:
          $ref: '#/components/responses/Problem'
      summary: Ask whether a part has arrived, to resume an upload
      tags:
      - Media
      operationId: find_media_part
  /v1/sessions/{session}/media/info:
    get:
      parameters:
      - in: query
        name: bag_id
        schema:
          type: string
          minLength: 1
          maxLength: 1024
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MediaInfo'
              example:
                content_type: audio/flac
                size: 201326592
                url: v1/media?sig=...
                seconds: 3600.0
                sample_rate: 48000
                spectrogram_seconds: 699.0
        default:
          $ref: '#/components/responses/Problem'
      summary: Get the size of a bag's media, and a link to it
      tags:
      - Media
      operationId: get_media_info
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/media/tile:
    get:
      parameters:
      - in: query
        name: bag_id
        schema:
          type: string
          minLength: 1
          maxLength: 1024
        required: true
      - in: query
        name: level
        description: 0 is the finest.
        schema:
          type: integer
          minimum: 0
        required: true
      - in: query
        name: column
        schema:
          type: integer
          minimum: 0
        required: true
      - in: query
        name: row
        schema:
          type: integer
          minimum: 0
        required: true
      responses:
        '200':
          description: The file.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/jpeg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
        default:
          $ref: '#/components/responses/Problem'
      summary: Download one tile of a slide or a large photograph
      tags:
      - Media
      operationId: get_tile
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/media/spectrogram:
    get:
      parameters:
      - in: query
        name: bag_id
        schema:
          type: string
          minLength: 1
          maxLength: 1024
        required: true
      - in: query
        name: start
        description: In seconds.
        schema:
          type: number
          minimum: 0.0
        required: true
      - in: query
        name: end
        schema:
          type: number
          minimum: 0.0
        required: true
      - in: query
        name: hertz
        description: The top of the picture; by default, half the sample rate.
        schema:
          type: number
          minimum: 100.0
        required: false
      responses:
        '200':
          description: The file.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/jpeg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
        default:
          $ref: '#/components/responses/Problem'
      summary: Draw a stretch of a recording
      tags:
      - Media
      operationId: get_spectrogram
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/imports:
    post:
      responses:
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Import'
              example:
                id: 5f0c2a9be1d4
                status: running
                created_at: '2027-01-02T10:00:00Z'
                name: papers
                files: 900
                options: {}
                done: 240
                total: 900
                added: 239
                unchanged: 0
                labeled: 0
                problems:
                - kind: left_out
                  name: b.pdf
                  message: 'papers/b.pdf has no text: it looks scanned.'
                  parts:
                  - 'papers/b.pdf has no text: it looks scanned.'
                problem_count: 1
                understood:
                  summary:
                  - - format
                    - PDF files
                  classes:
                  - negative
                  - positive
                  positive_class: positive
                  multi_label: false
                columns: null
                tables: []
                preview: null
        default:
          $ref: '#/components/responses/Problem'
      summary: Upload files, and have the workers import them
      description: 'Each file is a part named `files`, whose filename is its path within the folder. Repeat a part
        for an

        option that is a list. Bags can be labeled as soon as they are added. The files are removed at the end.'
      tags:
      - Imports
      operationId: start_import
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ImportOptionsForm'
            example:
              files:
              - (the file's bytes)
      parameters:
      - name: Idempotency-Key
        in: header
        description: Sending the same request again with the same key changes nothing.
        schema:
          type: string
          maxLength: 200
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Imports'
              example:
                imports:
                - id: 5f0c2a9be1d4
                  status: running
                  created_at: '2027-01-02T10:00:00Z'
                  name: papers
                  files: 900
                  options: {}
                  done: 240
                  total: 900
                  added: 239
                  unchanged: 0
                  labeled: 0
                  problems:
                  - kind: left_out
                    name: b.pdf
                    message: 'papers/b.pdf has no text: it looks scanned.'
                    parts:
                    - 'papers/b.pdf has no text: it looks scanned.'
                  problem_count: 1
                  understood:
                    summary:
                    - - format
                      - PDF files
                    classes:
                    - negative
                    - positive
                    positive_class: positive
                    multi_label: false
                  columns: null
                  tables: []
                  preview: null
        default:
          $ref: '#/components/responses/Problem'
      summary: List the imports of the last week, newest first, each with its first ten problems
      tags:
      - Imports
      operationId: list_imports
  /v1/sessions/{session}/imports/{import_id}:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Import'
              example:
                id: 5f0c2a9be1d4
                status: running
                created_at: '2027-01-02T10:00:00Z'
                name: papers
                files: 900
                options: {}
                done: 240
                total: 900
                added: 239
                unchanged: 0
                labeled: 0
                problems:
                - kind: left_out
                  name: b.pdf
                  message: 'papers/b.pdf has no text: it looks scanned.'
                  parts:
                  - 'papers/b.pdf has no text: it looks scanned.'
                problem_count: 1
                understood:
                  summary:
                  - - format
                    - PDF files
                  classes:
                  - negative
                  - positive
                  positive_class: positive
                  multi_label: false
                columns: null
                tables: []
                preview: null
        default:
          $ref: '#/components/responses/Problem'
      summary: Get an import's progress and its problems, up to a thousand of each kind
      description: 'It ends as `done`, `failed` or `cancelled`. A preview is `waiting` instead, with what was understood
        or

        with an error, and is cancelled after a day.'
      tags:
      - Imports
      operationId: get_import
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
    - in: path
      name: import_id
      required: true
      schema:
        type: string
        minLength: 1
      example: 5f0c2a9be1d4
    put:
      responses:
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Import'
              example:
                id: 5f0c2a9be1d4
                status: running
                created_at: '2027-01-02T10:00:00Z'
                name: papers
                files: 900
                options: {}
                done: 240
                total: 900
                added: 239
                unchanged: 0
                labeled: 0
                problems:
                - kind: left_out
                  name: b.pdf
                  message: 'papers/b.pdf has no text: it looks scanned.'
                  parts:
                  - 'papers/b.pdf has no text: it looks scanned.'
                problem_count: 1
                understood:
                  summary:
                  - - format
                    - PDF files
                  classes:
                  - negative
                  - positive
                  positive_class: positive
                  multi_label: false
                columns: null
                tables: []
                preview: null
        default:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ImportOptions'
            example:
              text_column:
              - title
              - abstract
              encoding: cp1252
      summary: Go on after a preview, with options that replace the earlier ones
      description: Without `preview`, the files are imported.
      tags:
      - Imports
      operationId: resume_import
    delete:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Import'
              example:
                id: 5f0c2a9be1d4
                status: running
                created_at: '2027-01-02T10:00:00Z'
                name: papers
                files: 900
                options: {}
                done: 240
                total: 900
                added: 239
                unchanged: 0
                labeled: 0
                problems:
                - kind: left_out
                  name: b.pdf
                  message: 'papers/b.pdf has no text: it looks scanned.'
                  parts:
                  - 'papers/b.pdf has no text: it looks scanned.'
                problem_count: 1
                understood:
                  summary:
                  - - format
                    - PDF files
                  classes:
                  - negative
                  - positive
                  positive_class: positive
                  multi_label: false
                columns: null
                tables: []
                preview: null
        default:
          $ref: '#/components/responses/Problem'
      summary: Cancel an import, unless it has ended
      description: The bags that it has added stay.
      tags:
      - Imports
      operationId: cancel_import
  /v1/sessions/{session}/next-query:
    get:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      - in: query
        name: tab
        description: Names one of an annotator's open views. A lease lasts until each releases it.
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: false
      - in: query
        name: annotator
        description: Callers that give no name are one annotator.
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: false
      - in: query
        name: n
        schema:
          type: integer
          default: 1
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: lease_seconds
        description: In place of the session's; admins only.
        schema:
          type: integer
          minimum: 1
          maximum: 31536000
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Queries'
              example:
                model_version: 17
                stale: false
                status: ok
                queries:
                - bag_id: img/042.jpg
                  score: -0.02
                  prediction: negative
                  probability: 0.48
                  key_instances:
                  - index: 7
                    score: 0.9
                  meta: {}
                  media_type: image/jpeg
                  marks: []
                  note: null
                  reason: margin
                  lease_expires_at: '2027-01-02T10:00:00Z'
                  size: 31
                  instance: null
                  instance_meta: null
        default:
          $ref: '#/components/responses/Problem'
      summary: Get the bags whose labels would teach the model most
      description: 'The reply reflects every acknowledged write, waiting up to `wait` seconds for the model. An
        annotator who

        asks again gets the same open bags, and nobody else gets them until the lease ends.'
      tags:
      - Queries
      operationId: next_query
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/leases:
    get:
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: string
          examples:
          - '0'
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LeasePage'
              example:
                leases:
                - bag_id: img/042.jpg
                  annotator: annotator-1
                  expires_at: '2027-01-02T10:00:00Z'
                next_cursor: null
        default:
          $ref: '#/components/responses/Problem'
      summary: List the open leases, soonest to end first
      tags:
      - Queries
      operationId: list_leases
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/leases/renew:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Leases'
              example:
                leases:
                - bag_id: img/042.jpg
                  annotator: annotator-1
                  expires_at: '2027-01-02T10:00:00Z'
        default:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Renewal'
            example:
              annotator: annotator-1
              bag_ids:
              - img/042.jpg
      summary: Keep bags for longer
      description: 'The reply lists the leases that were renewed. One that has already ended is not among them,
        unless

        `retake` got it back.'
      tags:
      - Queries
      operationId: renew_leases
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/leases/release:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Leases'
              example:
                leases:
                - bag_id: img/042.jpg
                  annotator: annotator-1
                  expires_at: '2027-01-02T10:00:00Z'
        default:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LeaseChoice'
            example:
              annotator: annotator-1
              bag_ids:
              - img/042.jpg
      summary: Give bags back unanswered
      tags:
      - Queries
      operationId: release_leases
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/answers:
    post:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      - in: query
        name: tab
        description: Names one of an annotator's open views. A lease lasts until each releases it.
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: false
      - in: query
        name: annotator
        description: Callers that give no name are one annotator.
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: false
      - in: query
        name: next
        description: Adds a whole `/next-query` reply with this many queries, under `next`.
        schema:
          type: integer
          default: 0
          minimum: 0
          maximum: 1000
        required: false
      - name: Idempotency-Key
        in: header
        description: Sending the same request again with the same key changes nothing.
        schema:
          type: string
          maxLength: 200
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recorded'
              example:
                answers:
                - bag_id: img/042.jpg
                  label: positive
                  annotator: annotator-1
                  marks: []
                  note: null
                  id: 17
                  skip: false
                  exclude: false
                  final: false
                  uploaded: false
                  replaced: false
                  undone: false
                  ref: null
                  created_at: '2027-01-02T10:00:00Z'
                next:
                  model_version: 17
                  stale: false
                  status: ok
                  queries:
                  - bag_id: img/042.jpg
                    score: -0.02
                    prediction: negative
                    probability: 0.48
                    key_instances:
                    - index: 7
                      score: 0.9
                    meta: {}
                    media_type: image/jpeg
                    marks: []
                    note: null
                    reason: margin
                    lease_expires_at: '2027-01-02T10:00:00Z'
                    size: 31
                    instance: null
                    instance_meta: null
        default:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewAnswers'
            example:
              bag_id: img/042.jpg
              label: positive
              annotator: annotator-1
      summary: Answer one bag or many
      description: 'All or nothing, and on disk by the time of the reply. Answering a bag again corrects your own
        answer. One

        that contradicts someone else''s label sends the bag to review, unless either is `final`.


        Where the session asks about instances, answer with a mark on the query''s `instance`. A mark of a class

        labels the bag; one of the negative class, or `[]`, leaves it open.'
      tags:
      - Answers
      operationId: add_answers
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
    get:
      parameters:
      - in: query
        name: annotator
        description: Callers that give no name are one annotator.
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: string
          examples:
          - '0'
        required: false
      - in: query
        name: bag_id
        schema:
          type: string
          minLength: 1
          maxLength: 1024
        required: false
      - in: query
        name: order
        schema:
          type: string
          default: oldest
          enum:
          - oldest
          - newest
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/History'
              example:
                answers:
                - bag_id: img/042.jpg
                  label: positive
                  annotator: annotator-1
                  marks: []
                  note: null
                  id: 17
                  skip: false
                  exclude: false
                  final: false
                  uploaded: false
                  replaced: false
                  undone: false
                  ref: null
                  created_at: '2027-01-02T10:00:00Z'
                next_cursor: null
        default:
          $ref: '#/components/responses/Problem'
      summary: List who said what and when
      description: An annotator's token sees only its own answers.
      tags:
      - Answers
      operationId: list_answers
  /v1/sessions/{session}/answers/copy:
    post:
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Copied'
              example:
                copied: 15
        default:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AnswerSource'
            example:
              session: apples-before
      summary: Take over another session's answers, for the bags of the same id that have none here
      description: They keep their annotators, times and weight, so each bag gets the state and label that it has
        there.
      tags:
      - Answers
      operationId: copy_answers
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/skips:
    get:
      parameters:
      - in: query
        name: annotator
        description: Callers that give no name are one annotator.
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: string
          examples:
          - '0'
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/History'
              example:
                answers:
                - bag_id: img/042.jpg
                  label: positive
                  annotator: annotator-1
                  marks: []
                  note: null
                  id: 17
                  skip: false
                  exclude: false
                  final: false
                  uploaded: false
                  replaced: false
                  undone: false
                  ref: null
                  created_at: '2027-01-02T10:00:00Z'
                next_cursor: null
        default:
          $ref: '#/components/responses/Problem'
      summary: List an annotator's skips of bags that are still open, oldest first
      description: Undoing one brings its bag back.
      tags:
      - Answers
      operationId: list_skips
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/answers/{answer}:
    delete:
      parameters:
      - in: query
        name: tab
        description: Names one of an annotator's open views. A lease lasts until each releases it.
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: false
      - in: query
        name: lease
        description: If the bag is open again, lease it to the answer's annotator, to answer anew.
        schema:
          type: boolean
          default: false
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Answer'
              example:
                bag_id: img/042.jpg
                label: positive
                annotator: annotator-1
                marks: []
                note: null
                id: 17
                skip: false
                exclude: false
                final: false
                uploaded: false
                replaced: false
                undone: false
                ref: null
                created_at: '2027-01-02T10:00:00Z'
        default:
          $ref: '#/components/responses/Problem'
      summary: Undo an answer, which restores the one before it
      description: 'The history keeps it, marked as undone. An annotator''s token can undo only its own answers,
        and no

        final one.'
      tags:
      - Answers
      operationId: undo_answer
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
    - in: path
      name: answer
      required: true
      schema:
        type: integer
        maximum: 1000000000000
        minimum: 0
      example: 17
  /v1/sessions/{session}/review:
    get:
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: string
          examples:
          - '0'
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewQueue'
              example:
                bags:
                - bag_id: img/042.jpg
                  meta: {}
                  media_type: image/jpeg
                  marks: []
                  note: null
                  votes:
                  - annotator: annotator-1
                    label: positive
                    marks: []
                    note: null
                  - annotator: annotator-2
                    label: negative
                    marks: []
                    note: null
                next_cursor: null
        default:
          $ref: '#/components/responses/Problem'
      summary: List the bags whose label is in dispute
      description: 'An answer with `final: true` settles one.'
      tags:
      - Answers
      operationId: list_review
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/search:
    get:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: string
          examples:
          - '0'
        required: false
      - in: query
        name: labeled
        description: Only labeled, or only unlabeled bags. By default both.
        schema:
          type: boolean
        required: false
      - in: query
        name: q
        description: Words in a bag's text, id or metadata.
        schema:
          type: string
          minLength: 1
          maxLength: 2000
        required: false
      - in: query
        name: like
        description: 'A bag''s id: finds more like it.'
        schema:
          type: string
          minLength: 1
          maxLength: 1024
        required: false
      - in: query
        name: instance
        description: 'With `like`: only this instance of it.'
        schema:
          type: integer
          minimum: 0
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ranking'
              example:
                model_version: 17
                stale: false
                bags:
                - bag_id: img/042.jpg
                  score: -0.02
                  prediction: negative
                  probability: 0.48
                  key_instances:
                  - index: 7
                    score: 0.9
                  meta: {}
                  media_type: image/jpeg
                  marks: []
                  note: null
                  label: null
                next_cursor: '100'
        default:
          $ref: '#/components/responses/Problem'
      summary: Find bags by words, or more like a bag or one of its instances
      description: 'Best first. `score` says how well a bag matches, and its key instance is the one that does.
        The model''s

        guess is never shown, nor are an audit''s open bags. An annotator''s token sees only its own labels.'
      tags:
      - Search
      operationId: search_pool
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
    post:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: string
          examples:
          - '0'
        required: false
      - in: query
        name: labeled
        description: Only labeled, or only unlabeled bags. By default both.
        schema:
          type: boolean
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ranking'
              example:
                model_version: 17
                stale: false
                bags:
                - bag_id: img/042.jpg
                  score: -0.02
                  prediction: negative
                  probability: 0.48
                  key_instances:
                  - index: 7
                    score: 0.9
                  meta: {}
                  media_type: image/jpeg
                  marks: []
                  note: null
                  label: null
                next_cursor: '100'
        default:
          $ref: '#/components/responses/Problem'
      summary: Find bags like an example from outside the pool
      description: 'Send instances, or a picture, a crop, a recording or a document for the session''s featurizer.
        Nothing is

        kept. The reply is as for a search by a bag.'
      tags:
      - Search
      operationId: search_by_example
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Example'
            example:
              instances:
              - - 0.1
                - 0.9
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
          application/x-npz:
            schema:
              type: string
              format: binary
  /v1/sessions/{session}/ranking:
    get:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: string
          examples:
          - '0'
        required: false
      - in: query
        name: class
        description: Needed where there is no positive class.
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: false
      - in: query
        name: labeled
        description: Only labeled, or only unlabeled bags. By default both.
        schema:
          type: boolean
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ranking'
              example:
                model_version: 17
                stale: false
                bags:
                - bag_id: img/042.jpg
                  score: -0.02
                  prediction: negative
                  probability: 0.48
                  key_instances:
                  - index: 7
                    score: 0.9
                  meta: {}
                  media_type: image/jpeg
                  marks: []
                  note: null
                  label: null
                next_cursor: '100'
        default:
          $ref: '#/components/responses/Problem'
      summary: Rank the pool, best first
      tags:
      - Results
      operationId: rank_bags
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/doubts:
    get:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: string
          examples:
          - '0'
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Doubts'
              example:
                model_version: 17
                stale: false
                bags:
                - bag_id: img/042.jpg
                  score: -0.02
                  prediction: negative
                  probability: 0.48
                  key_instances:
                  - index: 7
                    score: 0.9
                  meta: {}
                  media_type: image/jpeg
                  marks: []
                  note: null
                  label: positive
                  doubt: 0.7
                next_cursor: null
        default:
          $ref: '#/components/responses/Problem'
      summary: List the labels that the model most doubts, for a second look
      tags:
      - Results
      operationId: list_doubts
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/predict:
    post:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Predictions'
              example:
                model_version: 17
                stale: false
                bags:
                - bag_id: img/042.jpg
                  score: -0.02
                  prediction: negative
                  probability: 0.48
                  key_instances:
                  - index: 7
                    score: 0.9
        default:
          $ref: '#/components/responses/Problem'
      summary: Score new bags, in the order sent, without adding them
      tags:
      - Results
      operationId: predict_bags
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewBags'
            example:
              bags:
              - bag_id: img/042.jpg
                instances:
                - - 0.1
                  - 0.9
                - - 0.4
                  - 0.2
                meta:
                  shelf: 3
          application/x-npz:
            schema:
              type: string
              format: binary
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/export:
    get:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      - in: query
        name: format
        schema:
          type: string
          default: csv
          enum:
          - csv
          - jsonl
          - parquet
          - ris
        required: false
      responses:
        '200':
          description: The file.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            text/csv:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            application/jsonl:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            application/x-research-info-systems:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
        default:
          $ref: '#/components/responses/Problem'
      summary: Download every bag's label, prediction and key instances
      description: The headers `Nextbag-Model-Version` and `Nextbag-Stale` say which model made the predictions.
      tags:
      - Results
      operationId: export_pool
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
    post:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      responses:
        '200':
          description: The file.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
        default:
          $ref: '#/components/responses/Problem'
      summary: Get a table or a file of references back with each record's label and prediction added
      description: 'Send one CSV, TSV, Excel or RIS file, with the options that it was imported with. MEDLINE and
        the other

        tagged forms come back as RIS. Nothing is kept.'
      tags:
      - Results
      operationId: label_own_file
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TableOptionsForm'
            example:
              files:
              - (the file's bytes)
  /v1/sessions/{session}/report:
    get:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      responses:
        '200':
          description: The file.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            text/markdown:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
        default:
          $ref: '#/components/responses/Problem'
      summary: Download a short account of the search, with its recall and method, as Markdown
      tags:
      - Results
      operationId: download_report
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/model:
    get:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      responses:
        '200':
          description: The file.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            application/x-npz:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
        default:
          $ref: '#/components/responses/Problem'
      summary: Download the model, as a pickle-free file for `nextbag_learning.load_model`
      tags:
      - Results
      operationId: download_model
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/instances:
    get:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      - in: query
        name: class
        description: By default the positive class.
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: false
      - in: query
        name: bag_id
        schema:
          type: string
          minLength: 1
          maxLength: 1024
        required: true
      - in: query
        name: limit
        description: Only the best so many. By default all.
        schema:
          type: integer
          minimum: 1
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScoredInstances'
              example:
                model_version: 17
                stale: false
                instances:
                - index: 7
                  score: 0.9
                  meta:
                    window:
                    - 7
                    - 9
        default:
          $ref: '#/components/responses/Problem'
      summary: List a bag's instances with their scores, best first
      description: 'With no positive class and no `class`, the scores are for the bag''s top class. They are null
        for an

        audit''s open bags and, to an annotator''s token, for any bag that it has not leased.'
      tags:
      - Instances
      operationId: list_instances
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/instances/export:
    get:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      - in: query
        name: class
        description: By default the positive class.
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: false
      - in: query
        name: format
        schema:
          type: string
          default: csv
          enum:
          - csv
          - geojson
          - raven
          - audacity
        required: false
      - in: query
        name: bag_id
        description: By default every bag; the formats other than csv then give a zip.
        schema:
          type: string
          minLength: 1
          maxLength: 1024
        required: false
      - in: query
        name: min_score
        description: Leaves out the instances that score less.
        schema:
          type: number
        required: false
      responses:
        '200':
          description: The file.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            text/csv:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            application/geo+json:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            text/tab-separated-values:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            text/plain:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            application/zip:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
        default:
          $ref: '#/components/responses/Problem'
      summary: 'Download every instance''s score and mark: as a table, as GeoJSON, or as Raven or Audacity selections'
      tags:
      - Instances
      operationId: export_instances
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/progress:
    get:
      parameters:
      - in: query
        name: wait
        description: Seconds to wait for a model that includes every acknowledged write.
        schema:
          type: number
          default: 5.0
          minimum: 0.0
          maximum: 300.0
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Progress'
              example:
                model_version: 17
                stale: false
                counts:
                  bags: 1499
                  instances: 47355
                  labeled: 15
                  review: 0
                  excluded: 0
                  classes:
                    negative: 11
                    positive: 4
                history:
                - labels: 10
                  classes:
                    negative: 7
                    positive: 3
                  stability: null
                  cross_validated_auc: 0.71
                  audit_auc: null
                stopping:
                  stopped: false
                  rules:
                  - rule: label_budget
                    met: false
                    detail: 15 of 200 labels are given.
                  advice: 'Keep labeling: the predictions are still changing.'
                recall:
                  found: 4
                  estimate: 0.31
                  lower_bound: 0.02
                found_curve:
                - read: 0
                  found: 0
                - read: 15
                  found: 4
                audit: null
                past_audits: []
                annotators:
                - annotator: annotator-1
                  labels: 15
                  skips: 1
                agreement: null
        default:
          $ref: '#/components/responses/Problem'
      summary: Get the campaign's history, stopping advice, audit figures and the team's tallies
      tags:
      - Progress
      operationId: get_progress
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/audit:
    post:
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditDrawn'
              example:
                size: 100
        default:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewAudit'
            example:
              size: 100
      summary: Draw an audit sample
      description: Its bags are asked next, with the reason `audit`, and are kept out of training with their whole
        groups.
      tags:
      - Progress
      operationId: start_audit
      parameters:
      - name: Idempotency-Key
        in: header
        description: Sending the same request again with the same key changes nothing.
        schema:
          type: string
          maxLength: 200
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
    delete:
      responses:
        '204':
          description: No Content
        default:
          $ref: '#/components/responses/Problem'
      summary: End the audit, and let the model learn from its labels
      description: Progress keeps its figures, under `past_audits`.
      tags:
      - Progress
      operationId: end_audit
  /v1/sessions/{session}/events:
    get:
      parameters:
      - in: query
        name: cursor
        description: The last `next_cursor`. By default the start.
        schema:
          type: string
          examples:
          - '0'
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: wait
        description: Seconds to wait for an event, if there is none yet.
        schema:
          type: number
          default: 0.0
          minimum: 0.0
          maximum: 300.0
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Events'
              example:
                events:
                - kind: answer
                  version: 17
                  created_at: '2027-01-02T10:00:00Z'
                  answer:
                    bag_id: img/042.jpg
                    label: positive
                    annotator: annotator-1
                    marks: []
                    note: null
                    id: 17
                    skip: false
                    exclude: false
                    final: false
                    uploaded: false
                    replaced: false
                    undone: false
                    ref: null
                    created_at: '2027-01-02T10:00:00Z'
                  bag_id: img/042.jpg
                  state: labeled
                  label: positive
                - kind: model
                  version: 17
                next_cursor: 17-17
        default:
          $ref: '#/components/responses/Problem'
      summary: List what has happened since a cursor, or wait for it
      description: 'Every write is told once, in order. Of the models, only the latest is told. What was about a
        bag that has

        been deleted is gone from the feed too.'
      tags:
      - Events
      operationId: list_events
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/jobs:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Jobs'
              example:
                jobs:
                - id: 5f0c2a9be1d4
                  name: export
                  status: running
                  done: 42000
                  total: 100000
                  created_at: '2027-01-02T10:00:00Z'
        default:
          $ref: '#/components/responses/Problem'
      summary: List the jobs under way with their progress, oldest first
      tags:
      - Jobs
      operationId: list_jobs
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
  /v1/sessions/{session}/jobs/{job_id}:
    delete:
      responses:
        '204':
          description: No Content
        default:
          $ref: '#/components/responses/Problem'
      summary: Cancel a job
      description: The call that is waiting for it gets a 409.
      tags:
      - Jobs
      operationId: cancel_job
    parameters:
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
      example: apples
    - in: path
      name: job_id
      required: true
      schema:
        type: string
        minLength: 1
      example: 5f0c2a9be1d4
  /v1/me:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Caller'
              example:
                role: annotator
                name: annotator-1
                session: apples
        default:
          $ref: '#/components/responses/Problem'
      summary: Get the role, name and session of the token sent
      tags:
      - Tokens
      operationId: get_caller
  /v1/tokens:
    post:
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/IssuedToken'
              example:
                role: annotator
                name: annotator-1
                session: apples
                id: 4f1c09b2a7d3
                created_at: '2027-01-02T10:00:00Z'
                token: the-secret
        default:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewToken'
            example:
              role: annotator
              name: annotator-1
              session: apples
      summary: Issue a token
      tags:
      - Tokens
      operationId: issue_token
      parameters:
      - name: Idempotency-Key
        in: header
        description: Sending the same request again with the same key changes nothing.
        schema:
          type: string
          maxLength: 200
    get:
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: string
          examples:
          - '0'
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TokenPage'
              example:
                tokens:
                - role: annotator
                  name: annotator-1
                  session: apples
                  id: 4f1c09b2a7d3
                  created_at: '2027-01-02T10:00:00Z'
                next_cursor: null
        default:
          $ref: '#/components/responses/Problem'
      summary: List the issued tokens
      tags:
      - Tokens
      operationId: list_tokens
  /v1/tokens/{token_id}:
    delete:
      responses:
        '204':
          description: No Content
        default:
          $ref: '#/components/responses/Problem'
      summary: Revoke a token; its answers stay, and its bags go to other annotators
      tags:
      - Tokens
      operationId: revoke_token
    parameters:
    - in: path
      name: token_id
      required: true
      schema:
        type: string
        minLength: 1
      example: 4f1c09b2a7d3
  /healthz:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
              example:
                status: ok
        default:
          $ref: '#/components/responses/Problem'
      summary: Check that this API process is up
      tags:
      - Health
      operationId: check_health
      security: []
  /readyz:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
              example:
                status: ok
        default:
          $ref: '#/components/responses/Problem'
      summary: Check that Redis and at least one worker are up
      tags:
      - Health
      operationId: check_readiness
      security: []
  /metrics:
    get:
      responses:
        '200':
          description: The file.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            text/plain:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
        default:
          $ref: '#/components/responses/Problem'
      summary: Get Prometheus metrics for the whole installation
      tags:
      - Health
      operationId: get_metrics
  /v1/media:
    get:
      parameters:
      - in: query
        name: sig
        description: From the `url` of the media's info.
        schema:
          type: string
        required: true
      responses:
        '200':
          description: The file.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/jpeg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/png:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/webp:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/gif:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/wav:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/mpeg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/ogg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/flac:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/mp4:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            text/plain:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
        default:
          $ref: '#/components/responses/Problem'
        '206':
          description: The range that was asked for.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/jpeg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/png:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/webp:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            image/gif:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/wav:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/mpeg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/ogg:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/flac:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            audio/mp4:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
            text/plain:
              schema:
                type: string
                format: binary
              example: (the file's bytes)
      summary: Download the media that a link names, or a range of it
      tags:
      - Media links
      operationId: get_linked_media
      security: []
tags:
- name: Sessions
  description: A session holds a pool of bags, their labels and a model.
- name: Bags
  description: The pool, and what annotators see of it.
- name: Media
  description: What annotators look at or listen to.
- name: Imports
  description: Files that the workers make into bags, as `nextbag import` does.
- name: Queries
  description: Which bag to label next, and who has which.
- name: Answers
  description: Labels, skips, corrections and undos.
- name: Search
  description: Finding bags by words, or by an example.
- name: Results
  description: What the model makes of the pool, and of new bags.
- name: Instances
  description: What the model makes of each instance.
- name: Progress
  description: How good the model is, and when to stop.
- name: Events
  description: What happens in a session, for tools that follow it.
- name: Jobs
  description: Exports, reports and other work that a caller is waiting for.
- name: Tokens
  description: Who may do what.
- name: Health
  description: For load balancers and monitoring.
- name: Media links
  description: For players that can send no token.
openapi: 3.1.0
components:
  schemas:
    Fault:
      type: object
      properties:
        field:
          type: string
        message:
          type: string
        bag_id:
          type: string
      required:
      - field
      - message
      additionalProperties: false
    Problem:
      type: object
      properties:
        title:
          type: string
        status:
          type: integer
        detail:
          type: string
        errors:
          type: array
          items:
            $ref: '#/components/schemas/Fault'
      required:
      - detail
      - status
      - title
      additionalProperties: false
    PaginationMetadata:
      type: object
      properties:
        total:
          type: integer
          description: Total number of items.
        total_pages:
          type: integer
          description: Total number of pages.
        first_page:
          type: integer
          description: First available page number.
        last_page:
          type: integer
          description: Last available page number.
        page:
          type: integer
          description: Current page number.
        previous_page:
          type: integer
          description: Previous page number.
        next_page:
          type: integer
          description: Next page number.
      additionalProperties: false
    Smile:
      type: object
      properties:
        bags:
          type: integer
          default: 20
          minimum: 0
          maximum: 2000
          description: Shuffled bags per class; 0 is off.
        noise:
          type: number
          default: 0.1
          minimum: 1.0e-09
          maximum: 1.0
        label_noise:
          type: number
          default: 0.0
          minimum: 0.0
          maximum: 0.99
      additionalProperties: false
    Stopping:
      type: object
      properties:
        label_budget:
          type:
          - integer
          - 'null'
          default: null
          minimum: 1
          maximum: 1000000000
          description: Stop at this many labels.
        stability:
          type:
          - number
          - 'null'
          default: null
          minimum: 0.0
          maximum: 1.0
          description: Stop once successive models agree this well on the predicted positives.
        negative_run:
          type:
          - integer
          - 'null'
          default: null
          minimum: 1
          maximum: 1000000000
          description: Stop after this many negatives since the last positive.
        recall:
          type:
          - number
          - 'null'
          default: null
          minimum: 0.0
          maximum: 1.0
          description: Stop once this share of the pool's positives is found, with 95% confidence.
        combine:
          type: string
          default: any
          enum:
          - any
          - all
          description: How many rules must be met.
      additionalProperties: false
    NewSession:
      type: object
      properties:
        classes:
          type: array
          minItems: 1
          maxItems: 256
          description: Later, classes can only be appended.
          items:
            type: string
            minLength: 1
            maxLength: 200
        model:
          type: string
          enum:
          - auto
          - nsk
          - milic
        model_options:
          type: object
          description: '`nsk`: kernel, C, gamma. `milic`: K, C, gamma, l1_C.'
          additionalProperties: {}
        smile:
          $ref: '#/components/schemas/Smile'
        strategy:
          type: string
          enum:
          - simple_margin
          - random
          - most_positive
        lease_seconds:
          type: integer
          minimum: 1
          maximum: 31536000
        seed:
          type: integer
          minimum: 0
          maximum: 4294967295
        answers_per_bag:
          type: integer
          minimum: 1
          maximum: 15
          description: Ask each bag of this many annotators; the majority wins.
        stopping:
          $ref: '#/components/schemas/Stopping'
        viewer_url:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^https?://
          description: Links each bag to your own viewer; `{bag_id}` stands for the bag's id.
        featurizer:
          type:
          - object
          - 'null'
          description: What made the features. Fixed by the first bag.
          additionalProperties: {}
        descriptions:
          type: object
          description: 'For documents: some classes in plain words, which guide the model while labels are few.'
          additionalProperties:
            type: string
            minLength: 1
            maxLength: 2000
            pattern: '[\s\S]*\w'
        ask:
          type: string
          enum:
          - bags
          - instances
          description: Whether a query is a bag, or one instance of it.
        positive_class:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 200
          description: Needed unless a class is named positive, yes, true or 1.
        multi_label:
          type: boolean
          description: An answer is a list of classes.
        id:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$(?!\n)
        pool_from:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$(?!\n)
          description: Start with this session's bags and media, unlabeled.
      additionalProperties: false
    Counts:
      type: object
      properties:
        bags:
          type: integer
        instances:
          type: integer
        labeled:
          type: integer
        review:
          type: integer
        excluded:
          type: integer
        classes:
          type: object
          additionalProperties:
            type: integer
      required:
      - bags
      - classes
      - excluded
      - instances
      - labeled
      - review
      additionalProperties: false
    AuditCounts:
      type: object
      properties:
        size:
          type: integer
          description: Its bags, less those excluded or deleted.
        labeled:
          type: integer
        waiting:
          type: integer
          description: Answered, and waiting for a second opinion.
        review:
          type: integer
      required:
      - labeled
      - review
      - size
      - waiting
      additionalProperties: false
    Session:
      type: object
      properties:
        classes:
          type: array
          minItems: 1
          maxItems: 256
          description: Later, classes can only be appended.
          items:
            type: string
            minLength: 1
            maxLength: 200
        model:
          type: string
          enum:
          - auto
          - nsk
          - milic
        model_options:
          type: object
          description: '`nsk`: kernel, C, gamma. `milic`: K, C, gamma, l1_C.'
          additionalProperties: {}
        smile:
          $ref: '#/components/schemas/Smile'
        strategy:
          type: string
          enum:
          - simple_margin
          - random
          - most_positive
        lease_seconds:
          type: integer
          minimum: 1
          maximum: 31536000
        seed:
          type: integer
          minimum: 0
          maximum: 4294967295
        answers_per_bag:
          type: integer
          minimum: 1
          maximum: 15
          description: Ask each bag of this many annotators; the majority wins.
        stopping:
          $ref: '#/components/schemas/Stopping'
        viewer_url:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^https?://
          description: Links each bag to your own viewer; `{bag_id}` stands for the bag's id.
        featurizer:
          type:
          - object
          - 'null'
          description: What made the features. Fixed by the first bag.
          additionalProperties: {}
        descriptions:
          type: object
          description: 'For documents: some classes in plain words, which guide the model while labels are few.'
          additionalProperties:
            type: string
            minLength: 1
            maxLength: 2000
            pattern: '[\s\S]*\w'
        ask:
          type: string
          enum:
          - bags
          - instances
          description: Whether a query is a bag, or one instance of it.
        positive_class:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 200
          description: Needed unless a class is named positive, yes, true or 1.
        multi_label:
          type: boolean
          description: An answer is a list of classes.
        id:
          type: string
        created_at:
          type: string
          format: date-time
        features:
          type:
          - integer
          - 'null'
          description: Fixed by the first bag.
        counts:
          $ref: '#/components/schemas/Counts'
        audit:
          description: The one under way.
          anyOf:
          - $ref: '#/components/schemas/AuditCounts'
          - type: 'null'
        model_version:
          type: integer
        training:
          type: boolean
          description: The model is catching up with a write.
        training_error:
          type:
          - string
          - 'null'
          description: Why training failed.
      required:
      - audit
      - counts
      - created_at
      - features
      - id
      - model_version
      - training
      - training_error
      additionalProperties: false
    SessionPage:
      type: object
      properties:
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
        sessions:
          type: array
          items:
            $ref: '#/components/schemas/Session'
      required:
      - next_cursor
      - sessions
      additionalProperties: false
    SessionChanges:
      type: object
      properties:
        classes:
          type: array
          minItems: 1
          maxItems: 256
          description: Later, classes can only be appended.
          items:
            type: string
            minLength: 1
            maxLength: 200
        model:
          type: string
          enum:
          - auto
          - nsk
          - milic
        model_options:
          type: object
          description: '`nsk`: kernel, C, gamma. `milic`: K, C, gamma, l1_C.'
          additionalProperties: {}
        smile:
          $ref: '#/components/schemas/Smile'
        strategy:
          type: string
          enum:
          - simple_margin
          - random
          - most_positive
        lease_seconds:
          type: integer
          minimum: 1
          maximum: 31536000
        seed:
          type: integer
          minimum: 0
          maximum: 4294967295
        answers_per_bag:
          type: integer
          minimum: 1
          maximum: 15
          description: Ask each bag of this many annotators; the majority wins.
        stopping:
          $ref: '#/components/schemas/Stopping'
        viewer_url:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^https?://
          description: Links each bag to your own viewer; `{bag_id}` stands for the bag's id.
        featurizer:
          type:
          - object
          - 'null'
          description: What made the features. Fixed by the first bag.
          additionalProperties: {}
        descriptions:
          type: object
          description: 'For documents: some classes in plain words, which guide the model while labels are few.'
          additionalProperties:
            type: string
            minLength: 1
            maxLength: 2000
            pattern: '[\s\S]*\w'
        ask:
          type: string
          enum:
          - bags
          - instances
          description: Whether a query is a bag, or one instance of it.
      additionalProperties: false
    NewBag:
      type: object
      properties:
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
        group:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 1024
          description: No fold or audit divides a group.
        meta:
          type:
          - object
          - 'null'
          additionalProperties: {}
        instance_meta:
          type:
          - array
          - 'null'
          items:
            type: object
          description: 'One object for each instance: a box, a span, a time window.'
        bag_id:
          type: string
          minLength: 1
          maxLength: 1024
        instances:
          type: array
          items:
            type: array
            items:
              type: number
            minItems: 1
          minItems: 1
      required:
      - bag_id
      - instances
      additionalProperties: false
    NewBags:
      type: object
      properties:
        bags:
          type: array
          minItems: 1
          maxItems: 1000000
          items:
            $ref: '#/components/schemas/NewBag'
      required:
      - bags
      additionalProperties: false
    Uploaded:
      type: object
      properties:
        added:
          type: integer
        unchanged:
          type: integer
          description: Bags that the session already held.
        labeled:
          type: integer
          description: Labels taken from the upload.
      required:
      - added
      - labeled
      - unchanged
      additionalProperties: false
    Mark:
      type: object
      properties:
        instance:
          type: integer
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
      required:
      - instance
      - label
      additionalProperties: false
    Bag:
      type: object
      properties:
        marks:
          type: array
          items:
            $ref: '#/components/schemas/Mark'
        note:
          type:
          - string
          - 'null'
        bag_id:
          type: string
        meta:
          type: object
          additionalProperties: {}
        media_type:
          type:
          - string
          - 'null'
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
        state:
          type: string
          enum:
          - open
          - labeled
          - review
          - excluded
        group:
          type:
          - string
          - 'null'
        size:
          type: integer
          description: The number of instances.
      required:
      - bag_id
      - group
      - label
      - marks
      - media_type
      - meta
      - note
      - size
      - state
      additionalProperties: false
    BagPage:
      type: object
      properties:
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
        bags:
          type: array
          items:
            $ref: '#/components/schemas/Bag'
      required:
      - bags
      - next_cursor
      additionalProperties: false
    NewLabel:
      type: object
      properties:
        bag_id:
          type: string
          minLength: 1
          maxLength: 1024
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
      required:
      - bag_id
      - label
      additionalProperties: false
    NewLabels:
      type: object
      properties:
        labels:
          type: array
          minItems: 1
          maxItems: 10000
          items:
            $ref: '#/components/schemas/NewLabel'
      required:
      - labels
      additionalProperties: false
    Labeled:
      type: object
      properties:
        labeled:
          type: integer
          description: 'Labels taken: those of bags that had none.'
      required:
      - labeled
      additionalProperties: false
    Display:
      type: object
      properties:
        marks:
          type: array
          items:
            $ref: '#/components/schemas/Mark'
        note:
          type:
          - string
          - 'null'
        bag_id:
          type: string
        meta:
          type: object
          additionalProperties: {}
        media_type:
          type:
          - string
          - 'null'
        size:
          type: integer
          description: The number of instances.
        instance_meta:
          type:
          - array
          - 'null'
          items:
            type: object
          description: 'One object for each instance: a box, a span, a time window.'
      required:
      - bag_id
      - marks
      - media_type
      - meta
      - note
      - size
      additionalProperties: false
    MediaFile:
      type: object
      properties:
        bag_id:
          type: string
          minLength: 1
          maxLength: 1024
        content_type:
          type: string
          enum:
          - image/jpeg
          - image/png
          - image/webp
          - image/gif
          - image/tiff
          - audio/wav
          - audio/mpeg
          - audio/ogg
          - audio/flac
          - audio/mp4
          - text/plain
        data:
          type: string
          format: byte
          description: A small file itself.
        parts:
          type: array
          minItems: 1
          maxItems: 2048
          description: 'In the place of `data`: the parts that were sent, in order.'
          items:
            type: string
            pattern: ^[0-9a-f]{64}$(?!\n)
        start:
          type: integer
          minimum: 0
          maximum: 33554432
          description: Where the file starts, if it shares one part.
        size:
          type: integer
          minimum: 0
          maximum: 68719476736
          description: The file's bytes; goes with `parts`.
      required:
      - bag_id
      - content_type
      additionalProperties: false
    NewMedia:
      type: object
      properties:
        media:
          type: array
          minItems: 1
          maxItems: 10000
          items:
            $ref: '#/components/schemas/MediaFile'
      required:
      - media
      additionalProperties: false
    Level:
      type: object
      properties:
        width:
          type: integer
        height:
          type: integer
        tile_width:
          type: integer
        tile_height:
          type: integer
      required:
      - height
      - tile_height
      - tile_width
      - width
      additionalProperties: false
    MediaInfo:
      type: object
      properties:
        content_type:
          type: string
        size:
          type: integer
          description: In bytes.
        url:
          type: string
          description: Gives the media without a token, for a week. Relative to the service.
        levels:
          description: Of a tiled picture, the finest first.
          type: array
          items:
            $ref: '#/components/schemas/Level'
        microns_per_pixel:
          type:
          - number
          - 'null'
        seconds:
          type: number
          description: Of a recording that has a spectrogram.
        sample_rate:
          type: integer
        spectrogram_seconds:
          type: number
          description: The most that one spectrogram shows.
      required:
      - content_type
      - size
      - url
      additionalProperties: false
    ImportOptionsForm:
      type: object
      properties:
        bag_column:
          type: string
          minLength: 1
          maxLength: 1024
        text_column:
          type: array
          minItems: 0
          maxItems: 65536
          items:
            type: string
            minLength: 1
            maxLength: 1024
        sheet:
          type: string
          minLength: 1
          maxLength: 1024
        encoding:
          type: string
          minLength: 1
          maxLength: 200
        preview:
          type: boolean
          description: 'Store nothing: show what is understood, and wait.'
        set_classes:
          type: boolean
          description: A session with no bags takes the classes that a new one would get for this input.
        label_column:
          type: string
          minLength: 1
          maxLength: 1024
        group_column:
          type: string
          minLength: 1
          maxLength: 1024
        meta_columns:
          type: array
          minItems: 0
          maxItems: 65536
          items:
            type: string
            minLength: 1
            maxLength: 1024
        feature_columns:
          type: array
          minItems: 0
          maxItems: 65536
          items:
            type: string
            minLength: 1
            maxLength: 1024
        pattern:
          type: string
          minLength: 1
          maxLength: 1024
        bag_per_folder:
          type: boolean
        labels:
          type: string
          minLength: 1
          maxLength: 1024
          description: The name of one of the files.
        labels_by_prefix:
          type: boolean
        labels_from_folders:
          type: boolean
        classes:
          type: array
          minItems: 0
          maxItems: 256
          items:
            type: string
            minLength: 1
            maxLength: 200
        positive:
          type: string
          minLength: 1
          maxLength: 200
        relabel:
          type: array
          minItems: 0
          maxItems: 65536
          items:
            type: string
            pattern: '[^=]*='
        multi_label:
          type: boolean
        media:
          type: string
          minLength: 1
          maxLength: 1024
          description: The name of a folder among the files.
        featurizer:
          type: string
          minLength: 1
          maxLength: 200
        split:
          type: string
          enum:
          - sentences
          - paragraphs
        describe:
          type: array
          minItems: 0
          maxItems: 256
          description: WORDS for the positive class, or CLASS=WORDS.
          items:
            type: string
            minLength: 1
            maxLength: 2000
        strategy:
          type: string
          enum:
          - simple_margin
          - random
          - most_positive
        files:
          type: array
          items:
            type: string
            format: binary
      required:
      - files
      additionalProperties: false
    ImportProblem:
      type: object
      properties:
        kind:
          type: string
          enum:
          - error
          - left_out
          - without_media
          - duplicate
          - kept_label
          - suspect_value
        name:
          type:
          - string
          - 'null'
          description: The file or the bag.
        message:
          type: string
        parts:
          type: array
          description: The message as runs of text and, for each option that it names, `{option, value}`.
          items: {}
      required:
      - kind
      - message
      - name
      - parts
      additionalProperties: false
    Understood:
      type: object
      properties:
        summary:
          type: array
          description: Names and values.
          items:
            type: array
            items:
              type: string
        classes:
          type: array
          items:
            type: string
        positive_class:
          type:
          - string
          - 'null'
        multi_label:
          type: boolean
      required:
      - classes
      - multi_label
      - positive_class
      - summary
      additionalProperties: false
    Columns:
      type: object
      properties:
        names:
          type: array
          items:
            type: string
        roles:
          type: object
          description: Empty if an error stopped the reading.
          additionalProperties:
            type: string
            enum:
            - bag
            - label
            - group
            - text
            - feature
            - meta
      required:
      - names
      - roles
      additionalProperties: false
    Preview:
      type: object
      properties:
        session:
          type: string
          description: An unlisted session, for `/display` and `/media`.
        bag_ids:
          type: array
          items:
            type: string
      required:
      - bag_ids
      - session
      additionalProperties: false
    Import:
      type: object
      properties:
        id:
          type: string
        status:
          type: string
          enum:
          - queued
          - running
          - waiting
          - done
          - failed
          - cancelled
        created_at:
          type: string
          format: date-time
        name:
          type: string
          description: Of the file or folder.
        files:
          type: integer
        options:
          type: object
          additionalProperties: {}
        done:
          type: integer
        total:
          type:
          - integer
          - 'null'
          description: Bags. Null until they are known.
        added:
          type: integer
        unchanged:
          type: integer
        labeled:
          type: integer
        problems:
          description: An error comes first.
          type: array
          items:
            $ref: '#/components/schemas/ImportProblem'
        problem_count:
          type: integer
        understood:
          anyOf:
          - $ref: '#/components/schemas/Understood'
          - type: 'null'
        columns:
          anyOf:
          - $ref: '#/components/schemas/Columns'
          - type: 'null'
        tables:
          type: array
          description: Files that could be `labels`.
          items:
            type: string
        preview:
          anyOf:
          - $ref: '#/components/schemas/Preview'
          - type: 'null'
      required:
      - added
      - columns
      - created_at
      - done
      - files
      - id
      - labeled
      - name
      - options
      - preview
      - problem_count
      - problems
      - status
      - tables
      - total
      - unchanged
      - understood
      additionalProperties: false
    Imports:
      type: object
      properties:
        imports:
          type: array
          items:
            $ref: '#/components/schemas/Import'
      required:
      - imports
      additionalProperties: false
    ImportOptions:
      type: object
      properties:
        bag_column:
          type: string
          minLength: 1
          maxLength: 1024
        text_column:
          type: array
          minItems: 0
          maxItems: 65536
          items:
            type: string
            minLength: 1
            maxLength: 1024
        sheet:
          type: string
          minLength: 1
          maxLength: 1024
        encoding:
          type: string
          minLength: 1
          maxLength: 200
        preview:
          type: boolean
          description: 'Store nothing: show what is understood, and wait.'
        set_classes:
          type: boolean
          description: A session with no bags takes the classes that a new one would get for this input.
        label_column:
          type: string
          minLength: 1
          maxLength: 1024
        group_column:
          type: string
          minLength: 1
          maxLength: 1024
        meta_columns:
          type: array
          minItems: 0
          maxItems: 65536
          items:
            type: string
            minLength: 1
            maxLength: 1024
        feature_columns:
          type: array
          minItems: 0
          maxItems: 65536
          items:
            type: string
            minLength: 1
            maxLength: 1024
        pattern:
          type: string
          minLength: 1
          maxLength: 1024
        bag_per_folder:
          type: boolean
        labels:
          type: string
          minLength: 1
          maxLength: 1024
          description: The name of one of the files.
        labels_by_prefix:
          type: boolean
        labels_from_folders:
          type: boolean
        classes:
          type: array
          minItems: 0
          maxItems: 256
          items:
            type: string
            minLength: 1
            maxLength: 200
        positive:
          type: string
          minLength: 1
          maxLength: 200
        relabel:
          type: array
          minItems: 0
          maxItems: 65536
          items:
            type: string
            pattern: '[^=]*='
        multi_label:
          type: boolean
        media:
          type: string
          minLength: 1
          maxLength: 1024
          description: The name of a folder among the files.
        featurizer:
          type: string
          minLength: 1
          maxLength: 200
        split:
          type: string
          enum:
          - sentences
          - paragraphs
        describe:
          type: array
          minItems: 0
          maxItems: 256
          description: WORDS for the positive class, or CLASS=WORDS.
          items:
            type: string
            minLength: 1
            maxLength: 2000
        strategy:
          type: string
          enum:
          - simple_margin
          - random
          - most_positive
      additionalProperties: false
    KeyInstance:
      type: object
      properties:
        index:
          type: integer
        score:
          type: number
        meta:
          type: object
          description: The instance's entry in `instance_meta`.
          additionalProperties: {}
      required:
      - index
      - score
      additionalProperties: false
    Query:
      type: object
      properties:
        marks:
          type: array
          items:
            $ref: '#/components/schemas/Mark'
        note:
          type:
          - string
          - 'null'
        bag_id:
          type: string
        meta:
          type: object
          additionalProperties: {}
        media_type:
          type:
          - string
          - 'null'
        score:
          type:
          - number
          - 'null'
          description: Higher is more positive.
        scores:
          type: object
          description: For each class, where there is no positive class.
          additionalProperties:
            type: number
        prediction:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
        probability:
          type:
          - number
          - 'null'
          description: Of the positive class, or else of the top one. Null until it can be calibrated.
        key_instances:
          type: array
          items:
            $ref: '#/components/schemas/KeyInstance'
        reason:
          type: string
          enum:
          - margin
          - random
          - most_positive
          - explore
          - described
          - similar
          - second_opinion
          - audit
        lease_expires_at:
          type: string
          format: date-time
        size:
          type: integer
          description: The number of instances.
        instance:
          type:
          - integer
          - 'null'
          description: The instance that is asked about; null for the whole bag.
        instance_meta:
          type:
          - object
          - 'null'
          description: Where that instance lies.
          additionalProperties: {}
      required:
      - bag_id
      - instance
      - instance_meta
      - key_instances
      - lease_expires_at
      - marks
      - media_type
      - meta
      - note
      - prediction
      - probability
      - reason
      - score
      - size
      additionalProperties: false
    Queries:
      type: object
      properties:
        model_version:
          type: integer
          description: Grows with every write to the session.
        stale:
          type: boolean
          description: The wait ran out, or training failed.
        status:
          type: string
          enum:
          - ok
          - all_leased
          - exhausted
          - stopped
        queries:
          type: array
          items:
            $ref: '#/components/schemas/Query'
      required:
      - model_version
      - queries
      - stale
      - status
      additionalProperties: false
    Lease:
      type: object
      properties:
        bag_id:
          type: string
        annotator:
          type:
          - string
          - 'null'
        expires_at:
          type: string
          format: date-time
      required:
      - annotator
      - bag_id
      - expires_at
      additionalProperties: false
    LeasePage:
      type: object
      properties:
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
        leases:
          type: array
          items:
            $ref: '#/components/schemas/Lease'
      required:
      - leases
      - next_cursor
      additionalProperties: false
    Renewal:
      type: object
      properties:
        tab:
          type: string
          minLength: 1
          maxLength: 200
          description: Names one of an annotator's open views. A lease lasts until each releases it.
        annotator:
          type: string
          minLength: 1
          maxLength: 200
          description: Callers that give no name are one annotator.
        bag_ids:
          type: array
          minItems: 0
          maxItems: 10000
          description: By default, all that the annotator holds.
          items:
            type: string
            minLength: 1
            maxLength: 1024
        lease_seconds:
          type: integer
          minimum: 1
          maximum: 31536000
          description: In place of the session's; admins only.
        retake:
          type: boolean
          default: false
          description: Lease those of `bag_ids` again that ran out and are still free.
      additionalProperties: false
    Leases:
      type: object
      properties:
        leases:
          type: array
          items:
            $ref: '#/components/schemas/Lease'
      required:
      - leases
      additionalProperties: false
    LeaseChoice:
      type: object
      properties:
        tab:
          type: string
          minLength: 1
          maxLength: 200
          description: Names one of an annotator's open views. A lease lasts until each releases it.
        annotator:
          type: string
          minLength: 1
          maxLength: 200
          description: Callers that give no name are one annotator.
        bag_ids:
          type: array
          minItems: 0
          maxItems: 10000
          description: By default, all that the annotator holds.
          items:
            type: string
            minLength: 1
            maxLength: 1024
      additionalProperties: false
    NewMark:
      type: object
      properties:
        instance:
          type: integer
          minimum: 0
          maximum: 999999
          description: Its row in the bag, from 0.
        box:
          type: array
          minItems: 4
          maxItems: 4
          description: 'In place of `instance`: left, top, right and bottom, as fractions of the picture.'
          items:
            type: number
        span:
          type: array
          minItems: 2
          maxItems: 2
          description: 'In place of `instance`: start and end, in code points of the text.'
          items:
            type: number
        window:
          type: array
          minItems: 2
          maxItems: 2
          description: 'In place of `instance`: start and end, in seconds.'
          items:
            type: number
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
      additionalProperties: false
    NewAnswer:
      type: object
      properties:
        bag_id:
          type: string
          minLength: 1
          maxLength: 1024
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
        skip:
          type: boolean
          description: The bag does not come back to this annotator.
        exclude:
          type: boolean
          description: The bag is asked of nobody; admins only.
        final:
          type: boolean
          description: The label stands whatever anyone else says; admins only.
        marks:
          type:
          - array
          - 'null'
          minItems: 0
          maxItems: 1000
          description: With a label, they replace those of your label before. Alone, they add to them.
          items:
            $ref: '#/components/schemas/NewMark'
        note:
          type:
          - string
          - 'null'
          maxLength: 4000
        annotator:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 200
        ref:
          type: string
          minLength: 1
          maxLength: 200
          description: 'Your own id for this answer: sending it again changes nothing.'
      required:
      - bag_id
      additionalProperties: false
    NewAnswers:
      type: object
      properties:
        bag_id:
          type: string
          minLength: 1
          maxLength: 1024
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
        skip:
          type: boolean
          description: The bag does not come back to this annotator.
        exclude:
          type: boolean
          description: The bag is asked of nobody; admins only.
        final:
          type: boolean
          description: The label stands whatever anyone else says; admins only.
        marks:
          type:
          - array
          - 'null'
          minItems: 0
          maxItems: 1000
          description: With a label, they replace those of your label before. Alone, they add to them.
          items:
            $ref: '#/components/schemas/NewMark'
        note:
          type:
          - string
          - 'null'
          maxLength: 4000
        annotator:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 200
        ref:
          type: string
          minLength: 1
          maxLength: 200
          description: 'Your own id for this answer: sending it again changes nothing.'
        answers:
          type: array
          minItems: 1
          maxItems: 10000
          items:
            $ref: '#/components/schemas/NewAnswer'
      additionalProperties: false
    Answer:
      type: object
      properties:
        marks:
          type: array
          items:
            $ref: '#/components/schemas/Mark'
        note:
          type:
          - string
          - 'null'
        id:
          type: integer
        bag_id:
          type: string
        annotator:
          type:
          - string
          - 'null'
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
        skip:
          type: boolean
        exclude:
          type: boolean
        final:
          type: boolean
          description: An admin's word, over anyone else's.
        uploaded:
          type: boolean
          description: The label came with the bag.
        replaced:
          type: boolean
          description: It took the place of an earlier answer.
        undone:
          type: boolean
        ref:
          type:
          - string
          - 'null'
        created_at:
          type: string
          format: date-time
      required:
      - annotator
      - bag_id
      - created_at
      - exclude
      - id
      - label
      - marks
      - note
      - ref
      - replaced
      - skip
      - undone
      - uploaded
      additionalProperties: false
    Recorded:
      type: object
      properties:
        answers:
          type: array
          items:
            $ref: '#/components/schemas/Answer'
        next:
          $ref: '#/components/schemas/Queries'
      required:
      - answers
      additionalProperties: false
    AnswerSource:
      type: object
      properties:
        session:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$(?!\n)
      required:
      - session
      additionalProperties: false
    Copied:
      type: object
      properties:
        copied:
          type: integer
      required:
      - copied
      additionalProperties: false
    History:
      type: object
      properties:
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
        answers:
          type: array
          items:
            $ref: '#/components/schemas/Answer'
      required:
      - answers
      - next_cursor
      additionalProperties: false
    Vote:
      type: object
      properties:
        marks:
          type: array
          items:
            $ref: '#/components/schemas/Mark'
        note:
          type:
          - string
          - 'null'
        annotator:
          type:
          - string
          - 'null'
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
      required:
      - annotator
      - label
      - marks
      - note
      additionalProperties: false
    TiedBag:
      type: object
      properties:
        marks:
          type: array
          items:
            $ref: '#/components/schemas/Mark'
        note:
          type:
          - string
          - 'null'
        bag_id:
          type: string
        meta:
          type: object
          additionalProperties: {}
        media_type:
          type:
          - string
          - 'null'
        votes:
          type: array
          items:
            $ref: '#/components/schemas/Vote'
      required:
      - bag_id
      - marks
      - media_type
      - meta
      - note
      - votes
      additionalProperties: false
    ReviewQueue:
      type: object
      properties:
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
        bags:
          type: array
          items:
            $ref: '#/components/schemas/TiedBag'
      required:
      - bags
      - next_cursor
      additionalProperties: false
    RankedBag:
      type: object
      properties:
        marks:
          type: array
          items:
            $ref: '#/components/schemas/Mark'
        note:
          type:
          - string
          - 'null'
        bag_id:
          type: string
        meta:
          type: object
          additionalProperties: {}
        media_type:
          type:
          - string
          - 'null'
        score:
          type:
          - number
          - 'null'
          description: Higher is more positive.
        scores:
          type: object
          description: For each class, where there is no positive class.
          additionalProperties:
            type: number
        prediction:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
        probability:
          type:
          - number
          - 'null'
          description: Of the positive class, or else of the top one. Null until it can be calibrated.
        key_instances:
          type: array
          items:
            $ref: '#/components/schemas/KeyInstance'
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
      required:
      - bag_id
      - key_instances
      - label
      - marks
      - media_type
      - meta
      - note
      - prediction
      - probability
      - score
      additionalProperties: false
    Ranking:
      type: object
      properties:
        model_version:
          type: integer
          description: Grows with every write to the session.
        stale:
          type: boolean
          description: The wait ran out, or training failed.
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
        bags:
          type: array
          items:
            $ref: '#/components/schemas/RankedBag'
      required:
      - bags
      - model_version
      - next_cursor
      - stale
      additionalProperties: false
    Example:
      type: object
      properties:
        instances:
          type: array
          items:
            type: array
            items:
              type: number
            minItems: 1
          minItems: 1
      required:
      - instances
      additionalProperties: false
    DoubtedBag:
      type: object
      properties:
        marks:
          type: array
          items:
            $ref: '#/components/schemas/Mark'
        note:
          type:
          - string
          - 'null'
        bag_id:
          type: string
        meta:
          type: object
          additionalProperties: {}
        media_type:
          type:
          - string
          - 'null'
        score:
          type:
          - number
          - 'null'
          description: Higher is more positive.
        scores:
          type: object
          description: For each class, where there is no positive class.
          additionalProperties:
            type: number
        prediction:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
        probability:
          type:
          - number
          - 'null'
          description: Of the positive class, or else of the top one. Null until it can be calibrated.
        key_instances:
          type: array
          items:
            $ref: '#/components/schemas/KeyInstance'
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
        doubt:
          type: number
          description: How strongly the other labels speak against this one.
      required:
      - bag_id
      - doubt
      - key_instances
      - label
      - marks
      - media_type
      - meta
      - note
      - prediction
      - probability
      - score
      additionalProperties: false
    Doubts:
      type: object
      properties:
        model_version:
          type: integer
          description: Grows with every write to the session.
        stale:
          type: boolean
          description: The wait ran out, or training failed.
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
        bags:
          type: array
          items:
            $ref: '#/components/schemas/DoubtedBag'
      required:
      - bags
      - model_version
      - next_cursor
      - stale
      additionalProperties: false
    Prediction:
      type: object
      properties:
        bag_id:
          type: string
        score:
          type:
          - number
          - 'null'
          description: Higher is more positive.
        scores:
          type: object
          description: For each class, where there is no positive class.
          additionalProperties:
            type: number
        prediction:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
        probability:
          type:
          - number
          - 'null'
          description: Of the positive class, or else of the top one. Null until it can be calibrated.
        key_instances:
          type: array
          items:
            $ref: '#/components/schemas/KeyInstance'
      required:
      - bag_id
      - key_instances
      - prediction
      - probability
      - score
      additionalProperties: false
    Predictions:
      type: object
      properties:
        model_version:
          type: integer
          description: Grows with every write to the session.
        stale:
          type: boolean
          description: The wait ran out, or training failed.
        bags:
          type: array
          items:
            $ref: '#/components/schemas/Prediction'
      required:
      - bags
      - model_version
      - stale
      additionalProperties: false
    TableOptionsForm:
      type: object
      properties:
        bag_column:
          type: string
          minLength: 1
          maxLength: 1024
        text_column:
          type: array
          minItems: 0
          maxItems: 65536
          items:
            type: string
            minLength: 1
            maxLength: 1024
        sheet:
          type: string
          minLength: 1
          maxLength: 1024
        encoding:
          type: string
          minLength: 1
          maxLength: 200
        files:
          type: array
          items:
            type: string
            format: binary
      required:
      - files
      additionalProperties: false
    ScoredInstance:
      type: object
      properties:
        index:
          type: integer
        score:
          type:
          - number
          - 'null'
          description: Null while there is no model.
        meta:
          type: object
          description: The instance's entry in `instance_meta`.
          additionalProperties: {}
      required:
      - index
      - meta
      - score
      additionalProperties: false
    ScoredInstances:
      type: object
      properties:
        model_version:
          type: integer
          description: Grows with every write to the session.
        stale:
          type: boolean
          description: The wait ran out, or training failed.
        instances:
          type: array
          items:
            $ref: '#/components/schemas/ScoredInstance'
      required:
      - instances
      - model_version
      - stale
      additionalProperties: false
    Checkpoint:
      type: object
      properties:
        labels:
          type: integer
        classes:
          type: object
          additionalProperties:
            type: integer
        stability:
          type:
          - number
          - 'null'
          description: Agreement with the checkpoint before, on the predicted positives.
        cross_validated_auc:
          type:
          - number
          - 'null'
          description: 'Biased: the labeled bags are the hard ones. Trust the audit.'
        audit_auc:
          type:
          - number
          - 'null'
          description: This checkpoint's model on the audit sample, averaged over classes.
      required:
      - audit_auc
      - classes
      - cross_validated_auc
      - labels
      - stability
      additionalProperties: false
    Rule:
      type: object
      properties:
        rule:
          type: string
        met:
          type: boolean
        detail:
          type: string
      required:
      - detail
      - met
      - rule
      additionalProperties: false
    StoppingAdvice:
      type: object
      properties:
        stopped:
          type: boolean
        rules:
          type: array
          items:
            $ref: '#/components/schemas/Rule'
        advice:
          type: string
      required:
      - advice
      - rules
      - stopped
      additionalProperties: false
    Recall:
      type: object
      properties:
        found:
          type: integer
        estimate:
          type:
          - number
          - 'null'
          description: Null until a query has found a positive.
        lower_bound:
          type: number
          description: With 95% confidence.
      required:
      - estimate
      - found
      - lower_bound
      additionalProperties: false
    FoundSoFar:
      type: object
      properties:
        read:
          type: integer
          description: Queries answered.
        found:
          type: integer
      required:
      - found
      - read
      additionalProperties: false
    Estimate:
      type: object
      properties:
        value:
          type: number
        low:
          type: number
        high:
          type: number
      required:
      - high
      - low
      - value
      additionalProperties: false
    ClassQuality:
      type: object
      properties:
        class_name:
          type: string
        positives:
          type: integer
        auc:
          anyOf:
          - $ref: '#/components/schemas/Estimate'
          - type: 'null'
        precision:
          anyOf:
          - $ref: '#/components/schemas/Estimate'
          - type: 'null'
        recall:
          anyOf:
          - $ref: '#/components/schemas/Estimate'
          - type: 'null'
        note:
          type:
          - string
          - 'null'
          description: Why there are no figures.
      required:
      - auc
      - class_name
      - note
      - positives
      - precision
      - recall
      additionalProperties: false
    Audit:
      type: object
      properties:
        size:
          type: integer
        answered:
          type: integer
        counted:
          type: integer
          description: 'The answers that the figures rest on: up to the first open bag.'
        labels:
          type: integer
          description: How many labels the judged model learned from.
        quality:
          type: array
          items:
            $ref: '#/components/schemas/ClassQuality'
      required:
      - answered
      - counted
      - labels
      - quality
      - size
      additionalProperties: false
    PastAudit:
      type: object
      properties:
        size:
          type: integer
        answered:
          type: integer
        counted:
          type: integer
          description: 'The answers that the figures rest on: up to the first open bag.'
        labels:
          type: integer
          description: How many labels the judged model learned from.
        quality:
          type: array
          items:
            $ref: '#/components/schemas/ClassQuality'
        ended_at:
          type: string
          format: date-time
      required:
      - answered
      - counted
      - ended_at
      - labels
      - quality
      - size
      additionalProperties: false
    Tally:
      type: object
      properties:
        annotator:
          type:
          - string
          - 'null'
        labels:
          type: integer
        skips:
          type: integer
      required:
      - annotator
      - labels
      - skips
      additionalProperties: false
    Agreement:
      type: object
      properties:
        bags:
          type: integer
          description: Bags with two or more votes.
        observed:
          type: number
          description: The share of pairs of answers that agree.
        alpha:
          type:
          - number
          - 'null'
          description: 'Krippendorff''s alpha: 1 is perfect, 0 is chance.'
      required:
      - alpha
      - bags
      - observed
      additionalProperties: false
    Progress:
      type: object
      properties:
        model_version:
          type: integer
          description: Grows with every write to the session.
        stale:
          type: boolean
          description: The wait ran out, or training failed.
        counts:
          $ref: '#/components/schemas/Counts'
        history:
          type: array
          items:
            $ref: '#/components/schemas/Checkpoint'
        stopping:
          $ref: '#/components/schemas/StoppingAdvice'
        recall:
          description: Null without a positive class or multi-label.
          anyOf:
          - $ref: '#/components/schemas/Recall'
          - type: 'null'
        found_curve:
          type: array
          items:
            $ref: '#/components/schemas/FoundSoFar'
        audit:
          anyOf:
          - $ref: '#/components/schemas/Audit'
          - type: 'null'
        past_audits:
          type: array
          items:
            $ref: '#/components/schemas/PastAudit'
        annotators:
          type: array
          items:
            $ref: '#/components/schemas/Tally'
        agreement:
          anyOf:
          - $ref: '#/components/schemas/Agreement'
          - type: 'null'
      required:
      - agreement
      - annotators
      - audit
      - counts
      - found_curve
      - history
      - model_version
      - past_audits
      - recall
      - stale
      - stopping
      additionalProperties: false
    NewAudit:
      type: object
      properties:
        size:
          type: integer
          minimum: 1
          maximum: 10000
          description: About this many bags.
      required:
      - size
      additionalProperties: false
    AuditDrawn:
      type: object
      properties:
        size:
          type: integer
      required:
      - size
      additionalProperties: false
    Event:
      type: object
      properties:
        kind:
          type: string
          enum:
          - answer
          - undo
          - settle
          - bags
          - delete
          - settings
          - audit
          - model
        version:
          type: integer
          description: The session's after it, or the model's.
        created_at:
          type: string
          format: date-time
          description: Of all but a model.
        answer:
          description: The one that was given or undone.
          $ref: '#/components/schemas/Answer'
        bag_id:
          type: string
          description: Of an answer, an undo or a settlement; `state` and `label` follow.
        state:
          type: string
          enum:
          - open
          - labeled
          - review
          - excluded
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
            - 'null'
          - type: array
            items: {}
          description: A class name, or a list of them in a multi-label session.
        bags:
          type: integer
          description: How many were added, or are in the audit; 0 when that ends.
      required:
      - kind
      - version
      additionalProperties: false
    Events:
      type: object
      properties:
        events:
          type: array
          items:
            $ref: '#/components/schemas/Event'
        next_cursor:
          type: string
          description: 'Never null: more may happen.'
      required:
      - events
      - next_cursor
      additionalProperties: false
    Job:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
          description: What was asked for, such as `export` or `progress`.
        status:
          type: string
          enum:
          - queued
          - running
        done:
          type: integer
        total:
          type:
          - integer
          - 'null'
          description: Null until it is known.
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - done
      - id
      - name
      - status
      - total
      additionalProperties: false
    Jobs:
      type: object
      properties:
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/Job'
      required:
      - jobs
      additionalProperties: false
    Caller:
      type: object
      properties:
        role:
          type: string
          enum:
          - annotator
          - admin
        name:
          type:
          - string
          - 'null'
        session:
          type:
          - string
          - 'null'
      required:
      - name
      - role
      - session
      additionalProperties: false
    NewToken:
      type: object
      properties:
        role:
          type: string
          default: annotator
          enum:
          - annotator
          - admin
        name:
          type: string
          minLength: 1
          maxLength: 200
          description: An annotator answers under this name.
        session:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$(?!\n)
          description: The one session that an annotator may label.
        tied:
          type: boolean
          description: It stops working when the installation's own token is changed.
      required:
      - name
      additionalProperties: false
    IssuedToken:
      type: object
      properties:
        role:
          type: string
          enum:
          - annotator
          - admin
        name:
          type:
          - string
          - 'null'
        session:
          type:
          - string
          - 'null'
        id:
          type: string
        created_at:
          type: string
          format: date-time
        token:
          type: string
          description: 'Shown this once: only its hash is stored.'
      required:
      - created_at
      - id
      - name
      - role
      - session
      - token
      additionalProperties: false
    Token:
      type: object
      properties:
        role:
          type: string
          enum:
          - annotator
          - admin
        name:
          type:
          - string
          - 'null'
        session:
          type:
          - string
          - 'null'
        id:
          type: string
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - id
      - name
      - role
      - session
      additionalProperties: false
    TokenPage:
      type: object
      properties:
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
        tokens:
          type: array
          items:
            $ref: '#/components/schemas/Token'
      required:
      - next_cursor
      - tokens
      additionalProperties: false
    Health:
      type: object
      properties:
        status:
          type: string
      required:
      - status
      additionalProperties: false
  responses:
    Problem:
      description: What went wrong.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            title: Unprocessable Entity
            status: 422
            detail: 'Bag ''img/042.jpg'', bags[3].instances: Instance 1 has 29 features; instance 0 has 30.'
            errors:
            - field: bags[3].instances
              bag_id: img/042.jpg
              message: Instance 1 has 29 features; instance 0 has 30.
  securitySchemes:
    token:
      type: http
      scheme: bearer
